//! The user's settings, merged into the few questions that the judge asks.

pub mod custom;
mod document;
pub mod files;
pub mod format;
mod matching;
mod paths;
mod settings;

use std::rc::Rc;

use custom::{Book, CustomRules};
pub use document::{Document, Problem};
use files::{Loaded, Loader, Location};
use format::{BookRule, PolicyFile, Scope};
use settings::{Layer, Setting, Settings};

use crate::places::Places;
use crate::rules::{self, Rule, When};
use crate::text::printable;
use crate::value::Value;
use crate::world::World;

#[derive(Debug, Default)]
pub struct Policy {
    pub settings: Settings,
    pub custom: CustomRules,
    /// The projects' policy files, outermost first.
    pub projects: Vec<ProjectPolicy>,
    /// Errors first.
    pub problems: Vec<Problem>,
    unsaved: Vec<Rc<Document>>,
}

#[derive(Debug)]
pub struct ProjectPolicy {
    pub document: Rc<Document>,
    pub is_trusted: bool,
    /// The keys that take a protection away.
    pub loosenings: Vec<String>,
}

/// A user's own rule that a command matches.
pub struct CustomMatch {
    pub id: String,
    pub reason: String,
    /// What the agent should do instead.
    pub advice: &'static str,
}

impl Policy {
    /// Reads the settings and writes nothing. Whatever is wrong with them is in `problems`.
    pub fn load(places: &Places) -> Self {
        let mut policy = Self::default();
        let mut loader = Loader { world: places.world, problems: Vec::new(), unsaved: Vec::new() };
        for location in files::locations(places) {
            if let Some(loaded) = loader.find(&location, files::POLICY) {
                policy.apply(places, &location, loaded);
            }
            policy.custom.load(&mut loader, &location);
        }
        policy.settings.apply_environment(places.world, &mut loader.problems);
        policy.problems.splice(..0, loader.problems);
        policy.problems.sort_by_key(|problem| !problem.is_error);
        Self { unsaved: loader.unsaved, ..policy }
    }

    #[inline(never)]
    fn apply(&mut self, places: &Places, location: &Location, loaded: Loaded<PolicyFile>) {
        let (Loaded { document, content, earlier }, project) = (loaded, location.project.as_deref());
        if let Some(earlier) = earlier {
            Layer::new(places, document.clone(), project, false).apply(&mut self.settings, earlier);
        }
        let is_trusted = project.is_some() && files::is_trusted(places.world, &document);
        let distrusts_all = matches!(places.world.var("CC_SAFETY_NET_PROJECT_TIGHTEN_ONLY"), Some("1" | "true"));
        let mut layer =
            Layer::new(places, document.clone(), project, project.is_none() || is_trusted && !distrusts_all);
        layer.apply(&mut self.settings, content);
        self.problems.append(&mut layer.problems);
        if project.is_some() {
            let reason = match distrusts_all {
                true => "ignored, because $CC_SAFETY_NET_PROJECT_TIGHTEN_ONLY is set",
                false => "ignored: a project can only tighten the policy until you run `catchnet trust`",
            };
            let ignored = layer.loosenings.iter().filter(|_| !layer.may_loosen);
            self.problems.extend(ignored.map(|way| document.warning(way.clone(), reason)));
            let loosenings = layer.loosenings.iter().map(|way| document::describe(way)).collect();
            self.projects.push(ProjectPolicy { document, is_trusted, loosenings });
        }
    }

    /// Copies each file that read without an error, to stand in for it if it breaks.
    pub fn save_last_good(&self, world: &World) {
        for document in &self.unsaved {
            // Without the copy, the files themselves still apply.
            let _ = files::save_last_good(world, document);
        }
    }

    /// Whether a rule applies. `id` is the rule's own, or that of the kind of secret file at stake.
    pub fn enforces(&self, rule: &Rule, id: &str) -> bool {
        let settings = &self.settings;
        let family_off = if rule.id.starts_with("secret.") { &settings.secrets_off } else { &settings.commands_off };
        let chosen = settings.overrides.get(id).or_else(|| settings.overrides.get(rule.id));
        is_fixed(rule) || chosen.map_or(!family_off.value && settings.has_level_for(rule.when), |on| on.value)
    }

    /// Whether a discard is blocked even where it provably loses nothing.
    pub fn blocks_every_discard(&self) -> bool {
        self.settings.fail_closed.value
    }

    /// Whether discarding uncommitted changes is allowed in a linked worktree.
    pub fn worktree_mode(&self) -> bool {
        self.settings.worktree_mode.value
    }

    pub fn allows_deleting(&self, path: &str) -> bool {
        covers(&self.settings.delete_paths, path)
    }

    pub fn allows_secret(&self, path: &str) -> bool {
        covers(&self.settings.public_paths, path)
    }

    pub fn denies(&self, path: &str) -> bool {
        covers(&self.settings.deny_paths, path)
    }

    /// The files and folders that the deny paths name, or that their globs start from.
    pub fn denied_places(&self) -> impl Iterator<Item = &str> {
        self.settings.deny_paths.iter().flat_map(|pattern| &pattern.value.bases).map(String::as_str)
    }

    pub fn enforces_custom(&self, book: &Book, rule: &BookRule) -> bool {
        self.settings.overrides.get(&book.id(rule)).map_or(!book.off.contains(&rule.name), |on| on.value)
    }

    pub fn custom_match(&self, argv: &[Value]) -> Option<CustomMatch> {
        let (book, rule) = self.custom.matching(argv).find(|(book, rule)| self.enforces_custom(book, rule))?;
        Some(CustomMatch { id: book.id(rule), reason: printable(&rule.reason, 256), advice: rule.intent.advice() })
    }

    pub fn logs_allowed(&self) -> bool {
        self.settings.log_scope.value == Scope::All
    }

    pub fn log_days(&self) -> u32 {
        self.settings.log_days.value.unwrap_or(settings::LOG_DAYS)
    }

    /// How long a rescued file is kept.
    pub fn rescue_days(&self) -> u32 {
        self.settings.rescue_days.value.unwrap_or(settings::RESCUE_DAYS)
    }

    /// How large the whole rescue store may grow.
    pub fn rescue_bytes(&self) -> u64 {
        u64::from(self.settings.rescue_mib.value.unwrap_or(settings::RESCUE_MIB)) << 20
    }
}

/// Whether no policy can switch a rule off. A deny path is lifted by taking it off its list.
pub fn is_fixed(rule: &Rule) -> bool {
    rule.when == When::Always || rule == rules::secrets::DENIED
}

/// The lowest level at which a rule applies, or `always` for one that cannot be switched off.
pub fn level_of(rule: &Rule) -> &'static str {
    match rule.when {
        _ if is_fixed(rule) => "always",
        When::Always | When::Standard => "standard",
        When::Strict => "strict",
        When::ParanoidDeletes | When::ParanoidInterpreters => "paranoid",
    }
}

fn covers(patterns: &[Setting<paths::PathPattern>], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.value.covers(path))
}
