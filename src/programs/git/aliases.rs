//! Aliases, from `-c`, from earlier in the call and from git's settings.

use super::{Git, top_level};
use crate::analysis::Analysis;

impl Git<'_> {
    /// Keeps what `git config` sets under a name that no script can use, for later commands of this call.
    pub(super) fn remember_setting(&self, analysis: &mut Analysis) {
        if let [.., key, value] = self.arguments {
            analysis.export(&format!("!{}", key.sketch()), value.clone());
        }
    }

    pub(super) fn alias(&self, analysis: &mut Analysis, name: &str) {
        let inline = self
            .settings
            .iter()
            .rev()
            .find_map(|setting| setting.strip_prefix("alias.")?.strip_prefix(name)?.strip_prefix('='));
        let stored = || {
            let files = [
                top_level(analysis).unwrap_or_default() + "/.git/config",
                "~/.gitconfig".into(),
                "~/.config/git/config".into(),
            ];
            files
                .into_iter()
                .find_map(|file| find_alias(analysis.read_text(&analysis.tilde(&file.into())).sketch(), name))
        };
        let earlier = || analysis.assigned(&format!("!alias.{name}")).map(|alias| alias.sketch().to_owned());
        let Some(alias) = inline.map(String::from).or_else(earlier).or_else(stored) else { return };
        let line = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from) + " \"$@\"";
        if alias.starts_with('!') {
            top_level(analysis).into_iter().for_each(|top| analysis.set_folder(&top.into()));
        }
        analysis.run_script(&line.into(), None, &[&["git".into()], self.arguments].concat(), Default::default());
    }
}

fn find_alias(config: &str, name: &str) -> Option<String> {
    let sections = config.split('\n').map(str::trim).scan(false, |in_aliases, line| {
        *in_aliases = if line.starts_with('[') { line.to_lowercase().starts_with("[alias]") } else { *in_aliases };
        Some(line.split_once('=').filter(|(key, _)| *in_aliases && key.trim().eq_ignore_ascii_case(name)))
    });
    let (_, value) = sections.flatten().last()?;
    Some(value.trim().replace("\\\"", "\u{1}").replace('"', "").replace('\u{1}', "\""))
}
