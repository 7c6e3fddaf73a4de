//! Commands that are sent to another machine or a container, where local paths mean nothing.

mod compose;
mod containers;

use super::options::Options;
use super::{Call, Table, has_model};
use crate::analysis::{Analysis, REMOTE_HOME};
use crate::text::listed;
use crate::value::{HOLE, Value};
use crate::yaml;

pub const PROGRAMS: Table = &[
    ("ssh", |analysis, call| ssh(analysis, call.arguments, SSH_VALUED)),
    ("autossh", |analysis, call| ssh(analysis, call.arguments, &format!("{SSH_VALUED} -M"))),
    ("tsh tailscale", |analysis, call| {
        if let Some(arguments) = call.arguments.strip_prefix(&["ssh".into()]) {
            ssh(analysis, arguments, SSH_VALUED);
        }
    }),
    ("docker podman nerdctl finch", containers::engine),
    ("docker-compose podman-compose", |analysis, call| containers::compose(analysis, call.arguments)),
    ("ansible", ansible),
    ("aws", systems_manager),
    (
        "kubectl oc kubecolor gcloud gh fly flyctl heroku dokku railway vagrant minikube colima adb lxc incus multipass
         limactl mosh pssh parallel-ssh pdsh clush nomad aws az cf eb kamal ddev sail lando devcontainer",
        gateway,
    ),
];

/// Where a program takes the command that it sends.
#[derive(Clone, Copy)]
enum Sent {
    /// The value of one of these options is a shell line.
    Option(&'static str),
    /// The words after the subcommand and so many operands, or else after `--`, are joined into a shell line.
    Line(usize),
    /// The same words are a program and its arguments.
    Words(usize),
    /// The subcommand names the program.
    Itself,
}

/// The programs, their [uses](super::uses), their options that take a value, and the command.
const GATEWAYS: &[(&str, &str, &str, Sent)] = &[
    (
        "kubectl oc kubecolor",
        "exec|run|debug|rsh",
        "-n -c -f --namespace --container --context --image",
        Sent::Words(1),
    ),
    ("gcloud", "... ssh", "--command", Sent::Option("--command")),
    ("gcloud", "... ssh", "--zone --project --command", Sent::Line(1)),
    ("gh", "codespace|cs ssh", "-c --codespace -R", Sent::Line(0)),
    ("fly flyctl", "ssh console, console", "-C --command", Sent::Option("-C --command")),
    ("heroku", "run|run:detached|ps:exec", "-a -r -s -e -d --app --remote --size --env --dyno", Sent::Line(0)),
    ("dokku", "run", "-e", Sent::Words(1)),
    ("railway minikube colima", "ssh", "-s -e -p -n --service --environment --project --profile", Sent::Line(0)),
    ("vagrant cf eb lando", "ssh", "-c --command", Sent::Option("-c --command")),
    ("vagrant", "ssh", "-c --command", Sent::Line(1)),
    ("adb", "shell|exec-out", "-s", Sent::Line(0)),
    ("lxc incus multipass", "exec", "--env --cwd --user --group -d", Sent::Words(1)),
    ("limactl", "shell", "--workdir --shell", Sent::Words(1)),
    ("mosh", "", "-p --ssh --port", Sent::Words(1)),
    ("pssh parallel-ssh pdsh clush", "", "-h -H -l -p -t -o -e -w -x -g", Sent::Line(0)),
    ("nomad", "alloc exec, exec", "", Sent::Words(1)),
    ("aws", "ecs execute-command", "--command", Sent::Option("--command")),
    ("az", "vm|vmss run-command, container|containerapp exec", AZURE_COMMAND, Sent::Option(AZURE_COMMAND)),
    ("kamal", "app|server exec", "-d -r -h", Sent::Line(0)),
    ("ddev", "exec", "-s -d --service --dir", Sent::Line(0)),
    ("ddev sail lando", "artisan|php|composer|npm|npx|yarn|pnpm|mysql|mariadb|psql|wp|drush|console", "", Sent::Itself),
    ("devcontainer", "exec", "--workspace-folder --config --container-id --remote-env", Sent::Words(0)),
];
const AZURE_COMMAND: &str = "--scripts --command --exec-command";

fn gateway(analysis: &mut Analysis, call: &Call) {
    for (_, subcommands, valued, sent) in GATEWAYS.iter().filter(|(programs, ..)| listed(programs, call.name)) {
        let options = call.options(valued);
        let Some(start) = options.find(subcommands) else { continue };
        // Options that are not listed may have left their values among the operands before it.
        let has_strict_separator = matches!(sent, Sent::Words(_));
        let words = |before: usize| match options.separator.filter(|&at| at <= before || has_strict_separator) {
            Some(_) if options.has("--help --dry-run") => Vec::new(),
            Some(at) => options.after(at).to_vec(),
            None => after_operands(call.arguments, valued, before),
        };
        return match *sent {
            Sent::Option(names) if !options.has(names) => continue,
            Sent::Option(names) => options.values(names).for_each(|line| run_line(analysis, line)),
            // What follows `--` may start with options for ssh.
            Sent::Line(skipped) => {
                run_line(analysis, &Value::join(&Options::leading(&words(start + skipped), SSH_VALUED).operands, " "))
            }
            Sent::Words(skipped) => run_words(analysis, &words(start + skipped)),
            Sent::Itself => run_words(analysis, &words(start - 1)),
        };
    }
}

fn run_words(analysis: &mut Analysis, command: &[Value]) {
    analysis.elsewhere(&HOLE.to_string(), Vec::new(), |remote| remote.run(command));
}

/// The words from the first operand that follows `count` others, with their own options left in place.
fn after_operands(arguments: &[Value], valued: &str, count: usize) -> Vec<Value> {
    let first = Options::leading(arguments, valued).operands;
    (0..count).fold(first, |words, _| Options::leading(words.get(1..).unwrap_or_default(), valued).operands)
}

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";

fn ssh(analysis: &mut Analysis, arguments: &[Value], valued: &str) {
    let before = Options::leading(arguments, valued);
    let after = Options::leading(before.after(1), valued);
    if before.operands.is_empty() || [&before, &after].iter().any(|options| options.has("-N -G -V -W -O -s")) {
        return;
    }
    let configured = before.values("-o").find_map(|setting| setting.strip_prefix("RemoteCommand="));
    let words = if lacks_destination(analysis, &before.operands) { &before.operands } else { &after.operands };
    let line = configured.unwrap_or_else(|| Value::join(words, " "));
    let is_here = listed("localhost 127.0.0.1", before.word(0)) && !before.has("-p -l") && !after.has("-p -l");
    if is_here && analysis.shell.remote.is_none() && !line.sketch().is_empty() {
        return analysis.scoped(|analysis| {
            analysis.set_folder(&analysis.tilde(&"~".into()));
            analysis.run_shell(&line);
        });
    }
    run_line(analysis, &line);
}

/// Runs a line in a login shell, which reads standard input if the line is empty.
fn run_line(analysis: &mut Analysis, line: &Value) {
    analysis.elsewhere(REMOTE_HOME, Vec::new(), |remote| match line.sketch() {
        "" => remote.run(&["sh".into()]),
        _ => remote.run_shell(line),
    });
}

/// `aws ssm send-command`, whose commands are a list in JSON or in the CLI's shorthand.
fn systems_manager(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--parameters");
    for given in options.values("--parameters").filter(|_| options.find("ssm send-command").is_some()) {
        let shorthand = given.sketch().strip_prefix("commands=").map(|list| format!("commands: {list}"));
        let commands = yaml::parse(&shorthand.unwrap_or_else(|| given.sketch().into())).get("commands");
        run_line(analysis, &given.derive(Vec::from_iter(commands.items().map(|line| &*line.text)).join("\n")));
    }
}

/// Whether `words` lack the host or container that should come first, as when a Makefile's variable is empty.
fn lacks_destination(analysis: &Analysis, words: &[Value]) -> bool {
    let [first, next] = [0, 1].map(|at| words.get(at).map_or("", Value::sketch));
    first.contains(' ')
        || has_model(analysis, first) && !has_model(analysis, next) && !next.contains(['/', ' ']) && next != "--"
}

fn ansible(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-m --module-name -a --args -i -u -e -l -f");
    let module = options
        .value("-m --module-name")
        .map_or("command", |module| module.sketch().trim_start_matches("ansible.builtin."));
    if listed("command shell raw", module) && !options.has("-C --check --list-hosts") {
        options.values("-a --args").for_each(|line| run_line(analysis, line));
    }
}
