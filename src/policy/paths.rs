//! The entries of `allow_paths` and `deny_paths`: a file, a folder with all that is in it, or a glob of either.

use crate::platform::FOLDS_CASE;
use crate::value::HOLE;
use crate::world::{World, follow_links};
use crate::{path, pattern};

#[derive(Debug)]
pub struct PathPattern {
    pub written: String,
    /// The part before the first wildcard, as spelled and with links followed.
    pub bases: [String; 2],
    globs: Vec<String>,
    denies: bool,
}

impl PathPattern {
    /// A relative entry is seen from `project`, which is only asked for if needed.
    pub fn new<'a>(written: &str, denies: bool, world: &'a World, project: impl FnOnce() -> &'a str) -> Self {
        let is_windows = cfg!(windows) || path::has_drive(written) || written.starts_with("~\\");
        let text = if is_windows { path::from_windows(written) } else { written.to_owned() };
        let (first, below) = text.split_once('/').unwrap_or((&text, ""));
        let (top, rest) = match first {
            "~" | "$HOME" | "${HOME}" | "%USERPROFILE%" => (world.home.as_str(), below.to_owned()),
            "" => ("/", below.to_owned()),
            "**" if denies => ("/", text.clone()),
            // As in .gitignore, a glob with no folder in it applies at any depth.
            _ if below.is_empty() && is_glob(first) => (project(), format!("**/{first}")),
            _ => (project(), text.clone()),
        };
        let parts = Vec::from_iter(rest.split('/').filter(|part| !part.is_empty()));
        let (plain, globs) = parts.split_at(parts.iter().position(|part| is_glob(part)).unwrap_or(parts.len()));
        let base = path::join(top, &plain.join("/"));
        // The working folder's path holds no links. A link that a repository ships must not widen an allowance.
        let is_relative = !text.starts_with(['/', '~', '$', '%']);
        let follows = |part: &str| !path::within(&world.start, part) && (denies || !is_relative);
        let real = follow_links(&base, true, |part| follows(part).then(|| world.link(part))?);
        let globs = globs.iter().map(|glob| fold(glob)).collect();
        Self { written: written.into(), bases: [base, real], globs, denies }
    }

    /// Whether `file` is, or lies in, something that the entry names.
    pub fn covers(&self, file: &str) -> bool {
        self.bases.iter().filter_map(|base| path::below(file, base)).any(|rest| self.matches_start(&fold(rest)))
    }

    fn matches_start(&self, rest: &str) -> bool {
        let names = Vec::from_iter(rest.split('/').filter(|name| !name.is_empty()));
        // How many of the names the globs so far can have taken, in rising order.
        let mut taken = vec![0];
        for glob in &self.globs {
            taken = match taken.first() {
                Some(&fewest) if glob == "**" => (fewest..=names.len()).collect(),
                _ => {
                    let fits = |at: &usize| names.get(*at).is_some_and(|name| self.matches_name(glob, name));
                    taken.into_iter().filter(fits).map(|at| at + 1).collect()
                }
            };
        }
        !taken.is_empty()
    }

    /// Real names such as `[id]` look like globs, so the same text always matches. Doubt never allows.
    fn matches_name(&self, glob: &str, name: &str) -> bool {
        let choices = |(before, rest): (&str, &str)| {
            rest.split_once('}').map(|(inside, after)| format!("{before}@({}){after}", inside.replace(',', "|")))
        };
        let mut extended = glob.to_owned();
        while let Some(next) = extended.split_once('{').and_then(choices) {
            extended = next;
        }
        glob == name
            || (self.denies || !name.contains(HOLE) || glob == "*")
                && pattern::try_match(&extended, name).unwrap_or(self.denies)
    }
}

fn is_glob(part: &str) -> bool {
    pattern::has_wildcard(part) || part.contains('{')
}

fn fold(text: &str) -> String {
    if FOLDS_CASE { text.to_lowercase() } else { text.into() }
}
