//! What may be overwritten or changed.

use super::{Block, Judge};
use crate::effect::{Target, WriteMode};
use crate::path;
use crate::places::{self, Place};
use crate::rules::{self, Rule, files};
use crate::world::Kind;

impl Judge<'_> {
    #[inline(never)]
    pub(super) fn write(&self, target: &Target, mode: WriteMode, rule: Option<&'static Rule>) -> Option<Block> {
        let names = [target.path.as_str(), &target.named];
        if mode != WriteMode::Create && names.into_iter().any(places::is_disk) {
            return self.block(rule.unwrap_or(files::DEVICE), &target.named);
        }
        let file = target.path.as_str();
        if target.remote {
            let is_vital = mode == WriteMode::Replace && places::is_vital_file(file);
            return rule.or(is_vital.then_some(files::SYSTEM_FILE)).and_then(|rule| self.block(rule, file));
        }
        if let Some(own) = names.into_iter().find(|name| self.places.is_guard(name)) {
            return self.block_at(rules::guard::FILES, own);
        }
        let config = target.members().and_then(|members| {
            self.places
                .host_config_in(&members.root)
                .filter(|config| members.filter.accepts(config, Kind::File) != Some(false))
        });
        if let Some(config) = config {
            return self.block_at(rules::guard::FILES, &config);
        }
        if self.is_git_data(file) && self.harms_repository(file, mode) {
            return self.block_at(rules::git::METADATA, file);
        }
        let by_rule =
            rule.filter(|_| self.places.of(file) != Place::Temporary).and_then(|rule| self.block_at(rule, file));
        // What is on a Windows drive that cannot be looked at is taken to be there.
        let is_there = || self.has_content(file) || file.starts_with("/c/") && self.places.world.kind("/c").is_none();
        let is_system_file = || places::is_system_file(file) && is_there() && self.places.of(file) == Place::Outside;
        by_rule.or_else(|| match mode {
            WriteMode::Replace if is_system_file() => self.block_at(files::SYSTEM_FILE, file),
            WriteMode::Replace => {
                names.into_iter().find_map(|name| self.irreplaceable(name).filter(|_| self.has_content(name)))
            }
            _ => None,
        })
    }

    fn has_content(&self, file: &str) -> bool {
        self.places.world.size(file).is_some_and(|size| size > 0)
    }

    /// Hooks and settings are there to be added to.
    fn harms_repository(&self, file: &str, mode: WriteMode) -> bool {
        let inside = places::in_git_folder(file).unwrap_or_default();
        let is_new = self.places.world.kind(file).is_none();
        match inside.split('/').next().unwrap_or_default() {
            _ if mode == WriteMode::Create => false,
            "info" => false,
            "hooks" | "config" => mode == WriteMode::Replace && !is_new,
            "refs" | "objects" | "packed-refs" | "index" => true,
            _ => !is_new,
        }
    }

    /// The block for losing a start-up or secret file that exists.
    pub(super) fn irreplaceable(&self, file: &str) -> Option<Block> {
        let rule = match () {
            () if self.places.is_startup_file(file) => files::STARTUP_FILE,
            () if self.secret_id(file, false).is_some()
                && !matches!(self.places.of(file), Place::Temporary | Place::Cache) =>
            {
                files::SECRET_FILE
            }
            () => return None,
        };
        // A copy made for safety is there to be thrown away again.
        let is_spare_copy =
            || places::secrets::original_of(file).is_some_and(|original| self.places.world.kind(original).is_some());
        self.places.world.kind(file).filter(|_| !is_spare_copy()).and_then(|_| self.block_at(rule, file))
    }

    #[inline(never)]
    pub(super) fn change_mode(&self, target: &Target, recursive: bool) -> Option<Block> {
        let broad_root = target
            .pick
            .as_ref()
            .filter(|pick| pick.filter.is_broad())
            .map(|pick| (pick.root.as_str(), *pick.depths.end() > 1));
        let (folder, is_deep) = broad_root.unwrap_or((&target.path, false));
        let is_wide = match target.remote {
            true => {
                places::is_vital_anywhere(folder) && !path::within(folder, "/var/www") && !path::within(folder, "/srv")
            }
            false => match self.places.of(folder) {
                Place::RootOrHome => true,
                Place::Outside => {
                    places::is_system_folder(folder) && self.places.world.kind(folder) != Some(Kind::File)
                }
                _ => false,
            },
        };
        match () {
            () if is_wide && (recursive || is_deep) => self.block_at(files::PERMISSIONS, folder),
            () if !target.remote && self.places.is_guard(&target.path) => {
                self.block_at(rules::guard::FILES, &target.path)
            }
            () if recursive && !target.remote => {
                self.block_at(rules::guard::FILES, &self.places.host_config_in(folder)?)
            }
            () => None,
        }
    }
}
