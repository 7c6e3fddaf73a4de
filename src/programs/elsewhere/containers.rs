//! `exec` and `run` of container engines and Compose. A bind mount is a local path.

use super::compose::service_options;
use crate::analysis::{Analysis, Mount};
use crate::effect::Effect;
use crate::programs::options::Options;
use crate::programs::{Call, without_separator};
use crate::rules::Rule;
use crate::rules::data::{DOCKER, PODMAN};
use crate::text::listed;
use crate::value::{HOLE, Value};
use crate::{dotenv, path, places};

const GLOBAL_VALUED: &str = "-H -c -l --host --context --config --log-level --connection --url --namespace -n";
const COMPOSE_VALUED: &str =
    "-f -p --file --project-name --project-directory --profile --env-file --ansi --progress --parallel";
const RUN_VALUED: &str = "-a -c -e -h -l -m -p -u -v -w --add-host --annotation --attach --cap-add --cap-drop --cgroupns
    --cgroup-parent --cidfile --cpus --cpu-shares --cpuset-cpus --detach-keys --device --dns --dns-search --entrypoint --env
    --env-file --env-from-file --expose --gpus --group-add --health-cmd --health-interval --health-retries
    --health-start-period --health-timeout --hostname --index --ip --ipc --label --label-file --link --log-driver --log-opt
    --mac-address --memory --memory-swap --mount --name --net --network --network-alias --pid --pids-limit --platform --pod
    --publish --pull --restart --runtime --secret --security-opt --shm-size --stop-signal --stop-timeout --sysctl --tmpfs
    --ulimit --user --userns --uts --volume --volumes-from --workdir";
/// Images that start a program of their own, with that program.
const ENTRY_POINTS: &str = "terraform=terraform opentofu=tofu aws-cli=aws kubectl=kubectl git=git flyway=flyway
    liquibase=liquibase rclone=rclone mc=mc pulumi=pulumi curl=curl dbmate=dbmate migrate=migrate";

pub fn engine(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, GLOBAL_VALUED);
    let words = global.after(usize::from(global.word(0) == "container"));
    match global.word(0) {
        "compose" => compose(analysis, global.after(1)),
        _ => start(analysis, words, if call.name == "podman" { PODMAN } else { DOCKER }),
    }
}

pub fn compose(analysis: &mut Analysis, arguments: &[Value]) {
    let global = Options::leading(arguments, COMPOSE_VALUED);
    if listed("run exec", global.word(0)) && !global.has("--dry-run") {
        let service = service_options(analysis, &global, Options::leading(global.after(1), RUN_VALUED).word(0));
        start(analysis, &[&global.operands[..1], &service, global.after(1)].concat(), DOCKER);
    } else if listed("config convert", global.word(0)) {
        super::compose::print_config(analysis, &global);
    }
}

/// `words` start with the subcommand. Emptying a named volume is a breach of `rule`.
fn start(analysis: &mut Analysis, words: &[Value], rule: &'static Rule) {
    let Some((verb, arguments)) = words.split_first().filter(|(verb, _)| listed("run exec", verb.sketch())) else {
        return;
    };
    let options = Options::leading(arguments, RUN_VALUED);
    if options.has("--help --dry-run") {
        return;
    }
    let image = path::name(options.word(0)).split([':', '@']).next().unwrap_or_default();
    let usual = ENTRY_POINTS.split_whitespace().find_map(|pair| pair.strip_prefix(image)?.strip_prefix('='));
    let entry_point = options.value("--entrypoint").cloned().or(usual.filter(|_| verb == "run").map(Value::from));
    let is_unnamed = verb == "exec" && super::lacks_destination(analysis, &options.operands);
    let rest = options.after(usize::from(!is_unnamed));
    let rest = without_separator(rest);
    // A service that is named after its program is still given the whole command.
    let entry_point = entry_point.filter(|program| program != "" && Some(program) != rest.first());
    // Compose splits an entry point into words.
    let words = entry_point.iter().flat_map(|line| line.sketch().split(' ').map(|word| line.derive(word)));
    let command: Vec<_> = words.chain(rest.iter().cloned()).collect();

    let (binds, volumes): (Vec<_>, Vec<_>) =
        mounted(&options).partition(|(source, _)| source.contains(['/', '\\', HOLE]) || source.starts_with('.'));
    let mut mounts: Vec<_> =
        binds.into_iter().rev().filter_map(|(source, inside)| bind(analysis, source, inside)).collect();
    mounts.sort_by_key(|mount| std::cmp::Reverse(mount.inside.len()));
    let (variables, first) = (variables(analysis, &options), analysis.findings.len());
    let folder = options.value("-w --workdir").map_or("\0", Value::sketch);
    analysis.elsewhere(folder, mounts, |inside| {
        variables.into_iter().for_each(|(name, value)| inside.export(&name, value));
        inside.run(&command);
    });
    let holds_data =
        |(name, inside): &&(&str, &str)| !name.contains("cache") && !places::is_regenerable_name(path::name(inside));
    for (name, inside) in volumes.iter().filter(holds_data) {
        if analysis.findings[first..].iter().any(|finding| empties(&finding.effect, &path::join("/", inside))) {
            analysis.breach(rule, &format!("a delete of all that is in {name}"));
        }
    }
}

/// The source of each mount, and where the container sees it.
fn mounted(options: &Options) -> impl Iterator<Item = (&str, &str)> {
    let short = options.values("-v --volume").filter_map(|volume| {
        let text = volume.sketch();
        let colon = text.match_indices(':').map(|(at, _)| at).find(|&at| at != 1 || !path::has_drive(text))?;
        Some((&text[..colon], text[colon + 1..].split(':').next()?))
    });
    let long = options.values("--mount").filter_map(|mount| {
        let fields = || mount.sketch().split(',').filter_map(|field| field.split_once('='));
        let field = |names| fields().find(|(name, _)| listed(names, name)).map(|(_, value)| value);
        Some((field("source src")?, field("target destination dst")?))
    });
    short.chain(long)
}

fn bind(analysis: &Analysis, source: &str, inside: &str) -> Option<Mount> {
    let local = analysis.file(&analysis.tilde(&source.into()));
    (!local.remote).then(|| Mount { inside: path::join("/", inside), local: local.path })
}

fn variables(analysis: &Analysis, options: &Options) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    for text in options.values("--env-file").map(|file| analysis.read_text(file)) {
        all.extend(
            dotenv::entries(text.sketch()).into_iter().map(|entry| (entry.name.to_string(), text.derive(entry.value))),
        );
    }
    all.extend(options.values("-e --env").filter_map(|setting| match setting.assignment() {
        Some((name, value)) => Some((name.into(), value)),
        None => Some((setting.sketch().into(), analysis.assigned(setting.sketch())?)),
    }));
    all
}

fn empties(effect: &Effect, folder: &str) -> bool {
    let Effect::Delete { target, recursive, .. } = effect else { return false };
    let emptied = target.members().filter(|members| members.filter.is_broad()).map(|members| &members.root);
    target.remote && emptied.or(recursive.then_some(&target.path)).is_some_and(|emptied| emptied == folder)
}
