//! Merges policy files and the environment. This is the one place that decides which of them wins.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::document::{Document, Problem, Step, keys, then};
use super::format::{Level, PolicyFile, Scope, Switch};
use super::paths::PathPattern;
use crate::places::{self, Places};
use crate::rules::{self, When};
use crate::world::World;

/// A value, and the file or variable that it comes from.
#[derive(Debug, Default)]
pub struct Setting<T> {
    pub value: T,
    pub source: Option<Rc<Document>>,
}

/// A false switch is the default throughout, so that no file is needed for the usual case.
#[derive(Debug, Default)]
pub struct Settings {
    pub fail_closed: Setting<bool>,
    pub paranoid_rm: Setting<bool>,
    pub paranoid_interpreters: Setting<bool>,
    pub worktree_mode: Setting<bool>,
    pub commands_off: Setting<bool>,
    pub secrets_off: Setting<bool>,
    pub overrides: BTreeMap<String, Setting<bool>>,
    pub delete_paths: Vec<Setting<PathPattern>>,
    pub public_paths: Vec<Setting<PathPattern>>,
    pub deny_paths: Vec<Setting<PathPattern>>,
    pub log_scope: Setting<Scope>,
    pub log_days: Setting<Option<u32>>,
    pub rescue_days: Setting<Option<u32>>,
    pub rescue_mib: Setting<Option<u32>>,
}

pub const LOG_DAYS: u32 = 30;
pub const RESCUE_DAYS: u32 = 14;
pub const RESCUE_MIB: u32 = 2048;

/// One source of settings, on its way into the merged ones.
pub struct Layer<'a> {
    pub places: &'a Places<'a>,
    pub document: Rc<Document>,
    /// The folder that holds a project's policy; `None` for the user's.
    pub project: Option<&'a str>,
    pub may_loosen: bool,
    pub problems: Vec<Problem>,
    /// The keys that would take a protection away, whether or not they were let.
    pub loosenings: Vec<Vec<Step>>,
}

impl<'a> Layer<'a> {
    pub fn new(places: &'a Places<'a>, document: Rc<Document>, project: Option<&'a str>, may_loosen: bool) -> Self {
        Self { places, document, project, may_loosen, problems: Vec::new(), loosenings: Vec::new() }
    }

    pub fn apply(&mut self, settings: &mut Settings, file: PolicyFile) {
        let PolicyFile { safety, workflow, audit, rescue, .. } = file;
        let (commands, secrets) = (file.destructive_command_protection, file.secret_protection);
        let parts = [
            (&mut settings.fail_closed, "fail_closed", safety.overrides.fail_closed, Level::Strict),
            (&mut settings.paranoid_rm, "paranoid_rm", safety.overrides.paranoid_rm, Level::Paranoid),
            (
                &mut settings.paranoid_interpreters,
                "paranoid_interpreters",
                safety.overrides.paranoid_interpreters,
                Level::Paranoid,
            ),
        ];
        for (setting, name, own, from) in parts {
            let key = if own.is_some() { format!("safety.overrides.{name}") } else { "safety.level".into() };
            self.switch(setting, &key, own.or(safety.level.map(|level| level >= from)), true);
        }
        self.switch(&mut settings.worktree_mode, "workflow.worktree_mode", workflow.worktree_mode, false);
        let off = |enabled: Option<bool>| enabled.map(|enabled| !enabled);
        self.switch(&mut settings.commands_off, "destructive_command_protection.enabled", off(commands.enabled), false);
        self.switch(&mut settings.secrets_off, "secret_protection.enabled", off(secrets.enabled), false);
        self.overrides(settings, "destructive_command_protection.overrides", commands.overrides);
        self.overrides(settings, "secret_protection.overrides", secrets.overrides);
        self.paths(&mut settings.delete_paths, "destructive_command_protection.allow_paths", commands.allow_paths);
        self.paths(&mut settings.public_paths, "secret_protection.allow_paths", secrets.allow_paths);
        self.paths(&mut settings.deny_paths, "secret_protection.deny_paths", secrets.deny_paths);

        if self.project.is_some() {
            let stores = [("audit", audit != Default::default()), ("rescue", rescue != Default::default())];
            for (key, _) in stores.into_iter().filter(|(_, is_set)| *is_set) {
                self.problems.push(self.document.warning(keys(key), "only the user's own policy can set this"));
            }
            return;
        }
        self.set(&mut settings.log_scope, audit.scope);
        self.set(&mut settings.log_days, audit.retention_days.map(|days| Some(days.0)));
        self.set(&mut settings.rescue_days, rescue.retention_days.map(|days| Some(days.0)));
        self.set(&mut settings.rescue_mib, rescue.max_size_mib.map(|size| Some(size.0)));
    }

    fn set<T>(&self, setting: &mut Setting<T>, value: Option<T>) {
        if let Some(value) = value {
            *setting = self.own(value);
        }
    }

    fn own<T>(&self, value: T) -> Setting<T> {
        Setting { value, source: Some(self.document.clone()) }
    }

    /// Whether a change that takes a protection away may go ahead.
    fn loosen(&mut self, way: Vec<Step>) -> bool {
        if self.loosenings.last() != Some(&way) {
            self.loosenings.push(way);
        }
        self.may_loosen
    }

    fn switch(&mut self, setting: &mut Setting<bool>, key: &str, value: Option<bool>, safer: bool) {
        if value != Some(!safer) || setting.value != safer || self.loosen(keys(key)) {
            self.set(setting, value);
        }
    }

    fn overrides(&mut self, settings: &mut Settings, key: &str, overrides: BTreeMap<String, Switch>) {
        for (id, switch) in overrides {
            let way = then(&keys(key), Step::Key(id.clone()));
            let rule = rules::all().find(|rule| rule.id == id);
            if rule.is_none() && !id.starts_with("custom.") && !places::secrets::ids().any(|known| known == id) {
                let message = "Catchnet has no rule of this id; `catchnet rules` lists them";
                self.problems.push(self.document.warning(way, message));
            } else if switch == Switch::Off && rule.is_some_and(super::is_fixed) {
                self.problems.push(self.document.warning(way, "this rule cannot be switched off"));
            } else if switch == Switch::On || self.loosen(way) {
                settings.overrides.insert(id, self.own(switch == Switch::On));
            }
        }
    }

    fn paths(&mut self, patterns: &mut Vec<Setting<PathPattern>>, key: &str, entries: Vec<String>) {
        let (places, denies) = (self.places, key.ends_with("deny_paths"));
        for entry in entries {
            let project = || self.project.or_else(|| places.project()).unwrap_or(&places.world.start);
            let pattern = PathPattern::new(entry.trim(), denies, places.world, project);
            let way = then(&keys(key), Step::Item(entry));
            let covers_home = pattern.covers(&places.world.home) || pattern.covers(places.home());
            if covers_home || pattern.written.is_empty() {
                self.problems.push(self.document.error(way, "an entry cannot be empty, or take in all of home"));
            } else if denies || self.loosen(way) {
                patterns.push(self.own(pattern));
            }
        }
    }
}

impl Settings {
    /// The level can only be raised. Variables that CC Safety Net reads mean the same here.
    pub fn apply_environment(&mut self, world: &World, problems: &mut Vec<Problem>) {
        for (name, value) in world.env.iter().filter(|(name, _)| name.starts_with(['C', 'S'])) {
            let prefixes = ["CATCHNET_", "CC_SAFETY_NET_", "SAFETY_NET_"];
            let Some(key) = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)) else { continue };
            let source = Rc::new(Document { path: format!("${name}"), text: String::new() });
            let (strict, deletes, code) =
                (&mut self.fail_closed, &mut self.paranoid_rm, &mut self.paranoid_interpreters);
            let switches = match (key, value.trim().to_ascii_lowercase().as_str()) {
                ("LEVEL", "strict") | ("STRICT", "1" | "true") => vec![strict],
                ("LEVEL", "paranoid") => vec![strict, deletes, code],
                ("PARANOID", "1" | "true") => vec![deletes, code],
                ("PARANOID_RM", "1" | "true") => vec![deletes],
                ("PARANOID_INTERPRETERS", "1" | "true") => vec![code],
                ("WORKTREE", "1" | "true") => vec![&mut self.worktree_mode],
                ("LEVEL", "standard" | "") | ("AUDIT_SCOPE", "all" | "") => continue,
                ("LEVEL", _) => {
                    problems.push(source.error(Vec::new(), "expected `standard`, `strict` or `paranoid`"));
                    continue;
                }
                ("AUDIT_SCOPE", _) => {
                    self.log_scope = Setting { value: Scope::Blocked, source: Some(source) };
                    continue;
                }
                _ => continue,
            };
            for switch in switches.into_iter().filter(|switch| !switch.value) {
                *switch = Setting { value: true, source: Some(source.clone()) };
            }
        }
    }

    pub fn has_level_for(&self, when: When) -> bool {
        match when {
            When::Always | When::Standard => true,
            When::Strict => self.fail_closed.value,
            When::ParanoidDeletes => self.paranoid_rm.value,
            When::ParanoidInterpreters => self.paranoid_interpreters.value,
        }
    }

    pub fn level(&self) -> &'static str {
        match (self.fail_closed.value, self.paranoid_rm.value, self.paranoid_interpreters.value) {
            (false, false, false) => "standard",
            (true, false, false) => "strict",
            (true, true, true) => "paranoid",
            _ => "custom",
        }
    }

    /// Every setting in force: its key in a policy file, its value, and its source unless it is the default.
    pub fn rows(&self) -> Vec<(String, Json, Option<&str>)> {
        fn row<'a, T>(key: &str, setting: &'a Setting<T>, value: Json) -> (String, Json, Option<&'a str>) {
            (key.into(), value, setting.source.as_ref().map(|source| source.path.as_str()))
        }
        let plain = |key, setting| row::<bool>(key, setting, json!(setting.value));
        let number = |key, setting, usual| row::<Option<u32>>(key, setting, json!(setting.value.unwrap_or(usual)));
        let decisive = if self.paranoid_rm.value { &self.paranoid_rm } else { &self.fail_closed };
        let mut rows = vec![row("safety.level", decisive, json!(self.level()))];
        if self.level() == "custom" {
            rows.push(plain("safety.overrides.fail_closed", &self.fail_closed));
            rows.push(plain("safety.overrides.paranoid_rm", &self.paranoid_rm));
            rows.push(plain("safety.overrides.paranoid_interpreters", &self.paranoid_interpreters));
        }
        rows.extend([
            plain("workflow.worktree_mode", &self.worktree_mode),
            row("destructive_command_protection.enabled", &self.commands_off, json!(!self.commands_off.value)),
            row("secret_protection.enabled", &self.secrets_off, json!(!self.secrets_off.value)),
            row("audit.scope", &self.log_scope, json!(self.log_scope.value)),
            number("audit.retention_days", &self.log_days, LOG_DAYS),
            number("rescue.retention_days", &self.rescue_days, RESCUE_DAYS),
            number("rescue.max_size_mib", &self.rescue_mib, RESCUE_MIB),
        ]);
        let word = |setting: &Setting<bool>| json!(if setting.value { "on" } else { "off" });
        rows.extend(self.overrides.iter().map(|(id, setting)| row(&format!("overrides.{id}"), setting, word(setting))));
        for (key, patterns) in [
            ("destructive_command_protection.allow_paths", &self.delete_paths),
            ("secret_protection.allow_paths", &self.public_paths),
            ("secret_protection.deny_paths", &self.deny_paths),
        ] {
            rows.extend(patterns.iter().map(|pattern| row(key, pattern, json!(pattern.value.written))));
        }
        rows
    }
}
