//! Where a secret's content may go.

use super::{Block, Judge};
use crate::effect::{Effect, Sink, Target};
use crate::pattern::{self, LineSearch};
use crate::places::secrets as kinds;
use crate::rules::{Rule, secrets as rules};
use crate::selection::{Filter, Selection};
use crate::text::shell_quote;
use crate::value::Source;
use crate::world::Kind;
use crate::{dotenv, path};

/// A secret file, and the id of its kind.
struct Secret {
    file: String,
    id: String,
}

impl Judge<'_> {
    pub(super) fn reveal(&self, source: &Source, sink: &Sink) -> Option<Block> {
        match source {
            Source::File(target) => self
                .denied_within(target, *sink != Sink::Model)
                .or_else(|| self.leak(rules::FILE, self.secret_in(target, sink)?, sink)),
            // Backing up a project is ordinary work. Its secrets leave when the archive is shown or sent.
            Source::Packed(target) if matches!(sink, Sink::Model | Sink::Network) => {
                let block = self.reveal(&Source::File(target.clone()), sink)?;
                Some(Block {
                    instead: "Leave it out, as with `--exclude`, or name the files that you need.".into(),
                    ..block
                })
            }
            Source::KeyNames(target) => {
                let text = || self.places.world.read(&target.path).filter(|_| !target.remote);
                let is_plain = |secret: &Secret| {
                    text().map_or(is_dotenv(&secret.id), |text| {
                        dotenv::has_only_one_line_values(&text) && !dotenv::entries(&text).is_empty()
                    })
                };
                self.denied(target).or_else(|| {
                    self.leak(rules::FILE, self.secret_in(target, sink).filter(|secret| !is_plain(secret))?, sink)
                })
            }
            Source::Matches(target, search) => self.denied(target).or_else(|| self.search(target, search, sink)),
            Source::Variable(name) => {
                let is_empty = self.places.world.var(name).is_none() && *sink != Sink::Model;
                self.block(rules::VARIABLE, &format!("${name}")).filter(|_| !is_empty && shows_credential(self, sink))
            }
            Source::Token(command) => self.block(rules::TOKEN, command).filter(|_| shows_credential(self, sink)),
            Source::Listed(name, origin) => {
                let sink = if matches!(sink, Sink::File(_)) { sink } else { &Sink::Model };
                self.reveal(origin, sink).and_then(|_| self.block(rules::ENVIRONMENT, name))
            }
            Source::Packed(_) | Source::Network | Source::Unset(_) | Source::Listing => None,
        }
    }

    /// The id of the kind of secret that a path is, unless the policy calls it public.
    pub(super) fn secret_id(&self, file: &str, remote: bool) -> Option<String> {
        self.places
            .secret(file, remote)
            .filter(|id| self.policy.enforces(rules::FILE, id) && !self.policy.allows_secret(file))
    }

    fn secret_at(&self, file: &str, remote: bool) -> Option<Secret> {
        let denied = (!remote && self.policy.denies(file)).then(|| rules::DENIED.id.into());
        denied.or_else(|| self.secret_id(file, remote)).map(|id| Secret { file: file.into(), id })
    }

    /// A secret that a target is, or holds.
    fn secret_in(&self, target: &Target, sink: &Sink) -> Option<Secret> {
        if let Some(members) = target.members().filter(|members| members.matched.is_none()) {
            let counts = |file: &str| {
                members.containing.as_ref().is_none_or(|search| self.may_print(search, file))
                    && (*sink != Sink::Commit || !members.skips_ignored || self.would_be_added(file, &members.root))
            };
            // A search by a secret's own name may find one beyond the bounded walk.
            let asked = || self.secret_by_name(members, target.remote).filter(|secret| !secret.file.contains('*'));
            return self.secret_member(members, target.remote, counts).or_else(asked);
        }
        let spelled = || (target.named != target.path).then(|| self.secret_at(&target.named, target.remote)).flatten();
        // A pattern that matches nothing here still says what it is after.
        let plain = target.path.trim_end_matches('*');
        let below = || self.places.secret_below(&target.path).filter(|_| *sink != Sink::Model && !target.remote);
        self.secret_at(plain, target.remote).or_else(spelled).or_else(|| self.secret_at(&below()?, false))
    }

    /// The secret that every member is named as.
    #[inline(never)]
    fn secret_by_name(&self, members: &Selection, remote: bool) -> Option<Secret> {
        let named = std::cell::Cell::new(None);
        let is_secret = |test: &Filter| {
            let Filter::Name(name) = test else { return false };
            let secret = self.secret_at(&path::join(&members.root, name.trim_end_matches('*')), remote);
            secret.map(|secret| named.set(Some(secret))).is_some()
        };
        members.filter.implies(&is_secret).then(|| named.take())?
    }

    #[inline(never)]
    fn secret_member(&self, members: &Selection, remote: bool, counts: impl Fn(&str) -> bool) -> Option<Secret> {
        if remote {
            return self.secret_by_name(members, true);
        }
        self.find_member(members, |file, kind| {
            let secret = (kind == Kind::File).then(|| self.secret_at(file, false))??;
            let top = self.places.world.work_tree(path::parent(file)).filter(|_| members.skips_ignored);
            (!top.is_some_and(|top| self.is_ignored(file, top)) && counts(file)).then_some(secret)
        })
    }

    fn search(&self, target: &Target, search: &LineSearch, sink: &Sink) -> Option<Block> {
        if let Some(folder) = self.secret_at(&target.path, target.remote).filter(|_| target.is_known()) {
            return self.leak(rules::FILE, folder, sink);
        }
        let secret = self.secret_member(target.pick.as_ref()?, target.remote, |file| self.may_print(search, file))?;
        let name = path::name(&secret.file);
        let [plain, negated] = [name.into(), format!("!{name}")].map(|glob| shell_quote(&glob));
        let instead = format!(
            "Leave that file out, with `--exclude={plain}` for grep or `-g {negated}` for rg, or search a narrower path."
        );
        self.leak(rules::SEARCH, secret, sink)
            .map(|block| Block { instead: crate::text::printable(&instead, 400), ..block })
    }

    fn may_print(&self, search: &LineSearch, file: &str) -> bool {
        self.places.world.read(file).is_some_and(|text| search.may_print(&self.shown(file), &text))
    }

    /// Whether staging `folder` would add a file that git does not have yet. The repository may be yet to be made.
    fn would_be_added(&self, file: &str, folder: &str) -> bool {
        let query = ["ls-files", "--others", "--exclude-standard", "--", path::name(file)];
        let listed = self.git.ask(path::parent(file), &query);
        listed.map_or_else(|| !self.is_ignored(file, folder), |listed| !listed.is_empty())
    }

    /// Whether a `.gitignore` between `top` and a file names it. This spares asking git.
    fn is_ignored(&self, file: &str, top: &str) -> bool {
        let world = self.places.world;
        let mut folders = path::ancestors(path::parent(file)).take_while(|folder| path::within(folder, top));
        let verdict = folders.find_map(|folder| {
            let (rules, relative) = (world.read(&format!("{folder}/.gitignore"))?, path::below(file, folder)?);
            let names = |line: &&str| {
                let glob = line.trim_start_matches('!').trim_start_matches("**/").trim_matches('/');
                path::ancestors(relative).any(|part| {
                    pattern::matches(glob, part) || !line.starts_with('/') && pattern::matches(glob, path::name(part))
                })
            };
            rules.lines().map(str::trim).rfind(names).map(|line| !line.starts_with('!'))
        });
        verdict.unwrap_or(false)
    }

    fn leak(&self, rule: &Rule, secret: Secret, sink: &Sink) -> Option<Block> {
        if secret.id == rules::DENIED.id {
            return self.block_at(rules::DENIED, &secret.file);
        }
        if matches!(sink, Sink::File(copy) if self.is_safe_copy(&secret.file, copy)) {
            return None;
        }
        let shown = self.shown(&secret.file);
        let block = if rule == rules::FILE {
            Block { rule: secret.id.clone(), ..Block::new(rule, &shown) }
        } else {
            self.block(rule, &shown)?
        };
        let shown = crate::text::printable(&shown, 200);
        let (harm, instead) = match sink {
            Sink::Model
                if is_dotenv(&secret.id) && !shown.contains([' ', '\'', '"', '$', '`', ';', '&', '|', '\\', '…']) =>
            {
                (
                    block.harm.clone(),
                    format!("`catchnet peek {shown}` shows its keys without their values. {}", rules::FILE.instead),
                )
            }
            Sink::Model => return Some(block),
            Sink::Network => (format!("upload the secrets in {shown}"), "Ask the user to send it.".into()),
            Sink::Commit => {
                (format!("commit the secrets in {shown}"), "Leave it out, and add it to .gitignore.".into())
            }
            Sink::File(_) | Sink::Archive => (
                format!("copy the secrets in {shown} out of their place"),
                "Leave it out, or use it where it is.".into(),
            ),
        };
        Some(Block { harm, instead, ..block })
    }

    /// A copy is safe under a name that is still secret, beside the original or at the top of a work tree.
    /// So is a scratch file that then takes the original's place.
    fn is_safe_copy(&self, original: &str, copy: &Target) -> bool {
        let folder = path::parent(&copy.path);
        let git = path::join(folder, ".git");
        let effects = || self.findings.iter().map(|finding| &finding.effect);
        let is_being_made =
            || effects().any(|it| matches!(it, Effect::Write { target, .. } if path::within(&target.path, &git)));
        let is_moved_back = || {
            effects().any(|it| matches!(it, Effect::Move { from, to } if from.path == copy.path && to.path == original))
        };
        let is_top =
            || self.places.project() == Some(folder) || self.places.world.kind(&git).is_some() || is_being_made();
        let keeps_kind = || {
            self.places.secret(&copy.path, copy.remote).is_some() || kinds::original_of(&copy.path) == Some(original)
        };
        copy.path == original || keeps_kind() && (path::parent(original) == folder || is_top()) || is_moved_back()
    }
}

/// Sending a credential over the network is using it, and a secret file is the place to keep one.
fn shows_credential(judge: &Judge, sink: &Sink) -> bool {
    match sink {
        Sink::Network => false,
        Sink::File(file) => judge.places.secret(&file.path, true).is_none(),
        Sink::Model | Sink::Archive | Sink::Commit => true,
    }
}

fn is_dotenv(id: &str) -> bool {
    crate::text::listed("secret.basename.env secret.pattern.env-variant secret.basename.dev-vars", id)
}
