//! What a path is: the project, a temporary folder, a cache, home, the system, a secret, git's or the guard's.

mod guard;
mod regenerable;
pub mod secrets;
mod system;

use std::cell::OnceCell;

pub use self::regenerable::{is_regenerable_folder, is_regenerable_name};
pub use self::system::*;
use crate::path;
use crate::text::listed;
use crate::world::{Kind, World};

const TEMPORARY: &str =
    "/tmp /var/tmp /private/tmp /private/var/tmp /var/folders /private/var/folders /dev/shm /run/user
    /c/windows/temp /c/temp /c/tmp";
const SYSTEM_CACHES: &str = "/var/cache /var/lib/apt/lists /library/caches";
/// Caches in a home folder, beside those that say so in their name.
const HOME_CACHES: &str = ".npm .pnpm-store .local/share/pnpm/store library/pnpm/store .cargo/registry .cargo/git
    .rustup/downloads .rustup/tmp .gradle/daemon .gradle/.tmp .gradle/wrapper/dists .m2/repository .m2/wrapper
    go/pkg/mod go/pkg/sumdb .nuget/packages .node-gyp .electron-gyp .conda/pkgs miniconda3/pkgs anaconda3/pkgs
    miniforge3/pkgs micromamba/pkgs .cocoapods/repos .deno/deps .sbt/boot .stack/pantry .cabal/packages
    .hex/packages .gem/specs .cpanm/work .conan2/p .julia/compiled library/developer/xcode/deriveddata
    appdata/local/pnpm/store appdata/local/ms-playwright appdata/local/go-build";
const STARTUP_FILES: &str = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv
    .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .config/fish/config.fish .config/zsh/.zshrc
    documents/powershell/microsoft.powershell_profile.ps1 .config/powershell/microsoft.powershell_profile.ps1
    documents/windowspowershell/microsoft.powershell_profile.ps1";

/// Where a path lies, for deciding what deleting it would cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// `/`, a drive, a home folder, or a folder above one.
    RootOrHome,
    /// The top of the project or of one of its worktrees, or a folder above it.
    Project,
    InProject,
    Temporary,
    /// A cache, or something that is unmistakably regenerable.
    Cache,
    Outside,
}

/// Nothing is looked up until it is asked for: most calls never ask.
pub struct Places<'a> {
    pub world: &'a World,
    home: OnceCell<String>,
    project: OnceCell<Option<String>>,
    worktrees: OnceCell<Vec<String>>,
    guard_paths: OnceCell<Vec<String>>,
}

impl<'a> Places<'a> {
    pub fn new(world: &'a World) -> Self {
        let (home, project, worktrees, guard_paths) = Default::default();
        Self { world, home, project, worktrees, guard_paths }
    }

    pub fn home(&self) -> &str {
        self.home.get_or_init(|| self.world.resolve(&self.world.home))
    }

    /// The folder that the agent was started in, widened to its git work tree.
    pub fn project(&self) -> Option<&str> {
        let can_be_project = |folder: &&str| {
            !self.is_root_or_home(folder) && !is_system_folder(folder) && !listed(TEMPORARY, &folder.to_lowercase())
        };
        let find = || {
            let start = self.world.start.as_str();
            self.world.work_tree(start).filter(can_be_project).or(Some(start).filter(can_be_project)).map(String::from)
        };
        self.project.get_or_init(find).as_deref()
    }

    /// The project and the other work trees of its repository.
    pub fn worktrees(&self) -> &[String] {
        self.worktrees.get_or_init(|| {
            let Some(project) = self.project() else { return Vec::new() };
            let common = self.git_folder(project);
            let linked = self.world.list(&format!("{common}/worktrees"));
            let linked = linked.filter_map(|(name, _)| self.pointer(&format!("{common}/worktrees/{name}"), "gitdir"));
            let others = linked.chain([common.clone()]).filter_map(|git| git.strip_suffix("/.git").map(String::from));
            let others: Vec<_> = others.filter(|top| top != project && !self.is_root_or_home(top)).collect();
            [vec![project.to_owned()], others].concat()
        })
    }

    /// The folder that holds the refs of the work tree whose top is `top`.
    pub fn git_folder(&self, top: &str) -> String {
        let own = self.pointer(top, ".git").unwrap_or_else(|| path::join(top, ".git"));
        self.pointer(&own, "commondir").unwrap_or(own)
    }

    /// The path that one of git's one-line files holds.
    fn pointer(&self, folder: &str, file: &str) -> Option<String> {
        let text = self.world.read(&path::join(folder, file))?;
        let target = text.trim_start_matches("gitdir:").trim();
        Some(path::join(folder, &self.world.unnative(target.as_ref())))
    }

    pub fn of(&self, file: &str) -> Place {
        let in_worktree = |top: &String| path::within(file, top);
        match file {
            _ if self.is_root_or_home(file) => Place::RootOrHome,
            _ if self.worktrees().iter().any(|top| path::within(top, file)) => Place::Project,
            _ if self.worktrees().iter().any(in_worktree) => Place::InProject,
            _ if self.is_temporary(file) => Place::Temporary,
            _ if self.is_cache(file) => Place::Cache,
            _ => Place::Outside,
        }
    }

    fn is_root_or_home(&self, file: &str) -> bool {
        is_root_or_any_home(file) || path::within(self.home(), file)
    }

    pub fn is_temporary(&self, file: &str) -> bool {
        let named = ["TMPDIR", "TEMP", "TMP", "RUNNER_TEMP"].into_iter().filter(|name| self.world.var(name).is_some());
        let mut named = named.map(|name| self.world.resolve(&self.world.folder(name, "")));
        // A home that lies in a temporary folder, as in a sandbox, is still home.
        !path::within(file, self.home()) && lies_in(TEMPORARY, &file.to_lowercase())
            || self.in_home(file).is_some_and(|relative| path::within(&relative.to_lowercase(), "appdata/local/temp"))
            || named.any(|folder| {
                path::within(file, &folder) && !self.is_root_or_home(&folder) && !is_system_folder(&folder)
            })
    }

    fn is_cache(&self, file: &str) -> bool {
        let is_moved_cache = |(name, folder): (&String, &String)| {
            ["CACHE", "CACHE_DIR", "CACHE_HOME", "CACHE_FOLDER"].iter().any(|ending| name.ends_with(ending))
                && folder.len() > 1
                && {
                    let cache = self.world.folder(name, "");
                    path::within(file, &cache) && !self.is_root_or_home(&cache) && !is_system_folder(&cache)
                }
        };
        lies_in(SYSTEM_CACHES, &file.to_lowercase())
            || self.in_home(file).is_some_and(|relative| is_home_cache(&relative.to_lowercase()))
            || self.world.env.iter().any(is_moved_cache)
            || (file.split('/').any(is_regenerable_name) || is_regenerable_folder(file, self.world, None))
                && !file.ends_with("/lib/node_modules")
    }

    /// The part of a path below the user's home folder, or anybody's.
    pub fn in_home<'p>(&self, file: &'p str) -> Option<&'p str> {
        path::below(file, &self.world.home).or_else(|| path::below(file, self.home())).or_else(|| in_any_home(file))
    }

    /// The lower-case path that a file would have below home if no variable had moved its folder.
    fn in_usual_home(&self, file: &str) -> Option<String> {
        let moved = secrets::RELOCATIONS.iter().filter(|(variable, _)| self.world.var(variable).is_some());
        let mut moved = moved.filter_map(|(variable, usual)| {
            path::below(file, &self.world.folder(variable, "")).map(|rest| format!("{usual}/{rest}"))
        });
        moved
            .next()
            .or_else(|| self.in_home(file).map(String::from))
            .map(|rest| rest.trim_end_matches('/').to_lowercase())
    }

    /// The rule id for the kind of secret that a path is, if it is one. Nothing is looked up for a remote path.
    pub fn secret(&self, file: &str, remote: bool) -> Option<String> {
        let lower = file.to_lowercase();
        let placed = self.in_usual_home(file).and_then(|relative| secrets::in_home(&relative));
        // A link may lead to the rescue store from anywhere.
        let placed = placed.or(lower.contains("/catchnet/rescue/v1/secrets").then_some("rescued"));
        let by_name = || {
            let kind = secrets::by_name(&lower)?;
            let text = || if remote { None } else { self.world.read(file) };
            // Source packages and virtual environments are folders with such names.
            let is_folder = !remote && self.world.kind(file) == Some(Kind::Folder) && kind != "basename.secrets-file";
            (!is_folder && !secrets::is_public(&kind, path::name(&lower), text)).then_some(kind)
        };
        placed.map(String::from).or_else(by_name).map(|kind| format!("secret.{kind}"))
    }

    /// An existing secret that lies in its usual place below `folder`, as `~/.ssh` lies below home.
    pub fn secret_below(&self, folder: &str) -> Option<String> {
        let relative = self.in_usual_home(folder)?;
        let mut inside = secrets::below_in_home(&relative)
            .map(|place| path::join(folder, place[relative.len()..].trim_start_matches('/')));
        inside.find(|secret| self.world.kind(secret).is_some())
    }

    pub fn is_startup_file(&self, file: &str) -> bool {
        let in_zsh_folder = || path::below(file, self.world.var("ZDOTDIR")?);
        let is_listed = |relative: &str| listed(STARTUP_FILES, &relative.to_lowercase());
        self.in_home(file).is_some_and(is_listed) || in_zsh_folder().is_some_and(is_listed)
    }
}

/// Whether a path is, or lies in, one of the listed folders.
fn lies_in(folders: &str, file: &str) -> bool {
    path::ancestors(file).any(|folder| listed(folders, folder))
}

/// Whether a lower-case path below home is a cache. Only in a program's own folder does the name say so.
fn is_home_cache(relative: &str) -> bool {
    let is_programs = [".", "library/", "appdata/"].iter().any(|start| relative.starts_with(start));
    let says_so = |part: &str| part.trim_end_matches('s').ends_with("cache") || part.starts_with(".zcompdump");
    lies_in(HOME_CACHES, relative) || is_programs && relative.split('/').any(says_so)
}

/// The part of a path inside a `.git` folder: empty for the folder itself.
pub fn in_git_folder(file: &str) -> Option<&str> {
    let git = path::ancestors(file).filter(|folder| path::name(folder).eq_ignore_ascii_case(".git")).last()?;
    path::below(file, git)
}
