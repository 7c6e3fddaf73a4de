//! The guard's own files: its binaries, policy and state, and the host's config.

use super::{Place, Places};
use crate::path;
use crate::text::listed;

const BINARIES: &str = "catchnet safe-exec catchnet.exe safe-exec.exe";
const POLICY_FOLDERS: &str = ".catchnet .cc-safety-net";

impl Places<'_> {
    fn guard_paths(&self) -> &[String] {
        self.guard_paths.get_or_init(|| {
            let world = self.world;
            let devin = [("XDG_CONFIG_HOME", ".config"), ("APPDATA", "AppData/Roaming")];
            let devin = devin.map(|(variable, usual)| world.folder(variable, usual) + "/devin/config.json");
            let peer = world.folder("CC_SAFETY_NET_HOME", ".cc-safety-net");
            let named = [world.config_folder(), world.state_folder(), peer].into_iter().chain(devin);
            let mut paths: Vec<_> = named.flat_map(|named| [world.resolve(&named), named]).collect();
            paths.extend(world.binary());
            paths.dedup();
            paths
        })
    }

    /// Whether a path is one of the guard's own: a binary, policy or state, or the host's config.
    pub fn is_guard(&self, file: &str) -> bool {
        let folder = path::parent(file);
        let on_path = || {
            self.world.var("PATH").is_some_and(|all| all.split(crate::platform::PATH_SEPARATOR).any(|on| on == folder))
        };
        let beside_hook = || self.world.binary().is_some_and(|binary| path::parent(&binary) == folder);
        let is_installed =
            || beside_hook() || path::name(folder) == "bin" && self.of(file) == Place::Outside || on_path();
        listed(BINARIES, path::name(file)) && is_installed()
            || self.guard_paths().iter().any(|own| path::within(file, own))
            || file.split('/').any(|part| part.starts_with(".c") && listed(POLICY_FOLDERS, &part.to_lowercase()))
                && self.of(file) != Place::Temporary
    }

    /// One of the guard's own paths that exists below `folder`.
    pub fn guard_below(&self, folder: &str) -> Option<String> {
        let binary = Some(path::join(folder, "catchnet")).filter(|binary| self.is_guard(binary));
        let inside = self.guard_paths().iter().filter(|own| path::within(own, folder)).cloned();
        inside.chain(binary).find(|own| self.world.kind(own).is_some())
    }

    /// The host's config, if it lies directly in `folder`.
    pub fn host_config_in(&self, folder: &str) -> Option<String> {
        Some(path::join(folder, "config.json")).filter(|config| self.guard_paths().contains(config))
    }
}
