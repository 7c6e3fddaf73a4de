//! The git subcommands that delete or move a ref, here or on a remote.

use super::discards::{DRY_RUN, FORCE, discard};
use super::has_branch;
use crate::analysis::Analysis;
use crate::effect::Discarded;
use crate::programs::options::Options;
use crate::rules::git as rules;
use crate::value::{HOLE, Value};

/// Creating a branch with a capital option moves it if it is there already.
pub fn reset_branch(analysis: &mut Analysis, name: Option<&Value>, to: Option<&Value>) {
    if let Some(name) = name.filter(|name| has_branch(analysis, name.sketch())) {
        let to = Some(to.cloned().unwrap_or_else(|| "HEAD".into()));
        discard(analysis, rules::REF_MOVE, Discarded::Refs { names: vec![name.clone()], to });
    }
}

pub fn branch(analysis: &mut Analysis, options: &Options) {
    let is_forced = options.has("-f --forc[e]");
    if options.has("-D") || is_forced && options.has("-d --d[elete]") {
        // A remote-tracking branch comes back with the next fetch.
        if !options.has("-r --remotes") && !options.operands.is_empty() {
            discard(analysis, rules::BRANCH_DELETE, Discarded::Refs { names: options.operands.clone(), to: None });
        }
    } else if options.has("-M -C") || is_forced && options.has("-m -c --move --copy") {
        reset_branch(analysis, options.operands.last(), options.operands.iter().rev().nth(1));
    } else if is_forced {
        reset_branch(analysis, options.operands.first(), options.operands.get(1));
    }
}

pub fn update_ref(analysis: &mut Analysis, options: &Options) {
    if !options.has("-d --stdin") {
        let branch = options.operands.first().and_then(|name| name.strip_prefix("refs/heads/"));
        return reset_branch(analysis, branch.as_ref(), options.operands.get(1));
    }
    let orders = if options.has("--stdin") { analysis.take_input_text() } else { Value::default() };
    let deleted = orders.sketch().lines().filter_map(|line| match line.strip_prefix("delete ") {
        Some(rest) => rest.split(' ').next(),
        None => line.starts_with(HOLE).then_some(line),
    });
    let names = Vec::from_iter(options.operands.first().cloned().into_iter().chain(deleted.map(Value::from)));
    if !names.is_empty() {
        discard(analysis, rules::BRANCH_DELETE, Discarded::Refs { names, to: None });
    }
}

/// A forced fetch into a local branch moves it, as in `git fetch origin +main:main`.
pub fn fetch(analysis: &mut Analysis, options: &Options) {
    for refspec in options.after(1).iter().map(Value::sketch).filter(|it| it.starts_with('+') || options.has(FORCE)) {
        let branch = refspec.split_once(':').map(|(_, to)| to.trim_start_matches("refs/heads/"));
        if let Some(branch) = branch.filter(|branch| has_branch(analysis, branch)) {
            discard(analysis, rules::REF_MOVE, Discarded::Refs { names: vec![branch.into()], to: None });
        }
    }
}

pub fn push(analysis: &mut Analysis, options: &Options) {
    let refspecs = || options.after(1).iter().map(Value::sketch);
    let rule = match () {
        () if options.has(DRY_RUN) => return,
        () if options.has("--mi[rror]") => rules::PUSH_MIRROR,
        () if options.has("-f --force") || refspecs().any(|refspec| refspec.starts_with('+')) => rules::PUSH_FORCE,
        () if options.has("-d --de[lete] --pru[ne]")
            || refspecs().any(|refspec| refspec.len() > 1 && refspec.starts_with(':')) =>
        {
            rules::PUSH_DELETE
        }
        () => return,
    };
    analysis.breach(rule, options.operands.first().and_then(Value::known).unwrap_or("the remote"));
}
