//! Programs that start another program.

use super::options::Options;
use super::{Call, Table, without_separator};
use crate::analysis::{Analysis, Port};
use crate::effect::Effect;
use crate::shell::escapes;
use crate::text::listed;
use crate::value::Value;

pub const PROGRAMS: Table = &[
    ("sudo doas pkexec run0", sudo),
    ("env genv cross-env", env),
    ("cross-env-shell", |analysis, call| analysis.run_shell(&Value::join(call.arguments, " "))),
    (
        "nohup setsid busybox toybox unbuffer chronic catchsegv proxychains proxychains4 torsocks fakeroot winpty
         shx corepack",
        |analysis, call| wrap(analysis, call, "", 0),
    ),
    ("timeout gtimeout", |analysis, call| wrap(analysis, call, "-s -k --signal --kill-after", 1)),
    ("nice ionice", |analysis, call| wrap(analysis, call, "-n -c --adjustment --class --classdata", 0)),
    ("time gtime stdbuf gstdbuf", |analysis, call| wrap(analysis, call, "-f -o -i -e --format --output", 0)),
    ("strace ltrace valgrind", |analysis, call| wrap(analysis, call, "-e -o -p -s -u -E -P", 0)),
    ("sshpass", |analysis, call| wrap(analysis, call, "-f -d -p -P", 0)),
    ("xvfb-run systemd-run", |analysis, call| wrap(analysis, call, "-e -f -n -p -s -u -w -E --unit", 0)),
    (
        "caffeinate arch unshare nsenter firejail bwrap sandbox-exec numactl prlimit cpulimit setpriv setarch chpst
         envdir faketime eatmydata tini dumb-init daemonize gdb lldb heaptrack ssh-agent dbus-run-session
         dbus-launch systemd-inhibit rlwrap retry sem tsp nq xcrun pkgx coreutils",
        |analysis, call| run_recognised(analysis, call.arguments),
    ),
    ("perf", |analysis, call| run_recognised(analysis, call.arguments.get(1..).unwrap_or_default())),
    ("chrt taskset chroot gosu su-exec setuidgid", |analysis, call| wrap(analysis, call, "", 1)),
    ("su runuser script flock sg nix-shell", command_option),
    ("safe-exec", safe_exec),
    ("watch", watch),
    ("entr nodemon watchexec", |analysis, call| {
        let options = Options::leading(call.arguments, "-x --exec -w --watch -e --exts");
        analysis.run_shell(&options.value("-x --exec").cloned().unwrap_or_else(|| Value::join(&options.operands, " ")));
    }),
    ("concurrently hyperfine", |analysis, call| {
        let options = call.options("-n --names -c -p -s --prepare --cleanup --setup -w --warmup -r --runs");
        options
            .values(if call.name == "hyperfine" { "-p -c -s --prepare --cleanup --setup" } else { "" })
            .chain(&options.operands)
            .for_each(|line| analysis.run_shell(line));
    }),
    ("at batch", |analysis, _| analysis.run_as("sh", &[])),
    ("cargo", |analysis, call| {
        if let Some(watched) = call.arguments.strip_prefix(&[Value::from("watch")]) {
            let options = Options::leading(watched, "-s --shell -x --exec -w --watch -i --ignore");
            options.values("-s --shell").for_each(|line| analysis.run_shell(line));
            analysis.run(&options.operands);
        }
    }),
    ("tmux", |analysis, call| call.arguments.split(|word| word == ";").for_each(|command| tmux(analysis, command))),
    ("screen", |analysis, call| match call.arguments {
        [.., verb, typed] if verb == "stuff" => analysis.run_shell(&typed.derive(escapes::decode(typed.sketch()))),
        _ => wrap(analysis, call, "-S -c -t -p", 0),
    }),
    ("wsl", |analysis, call| wrap(analysis, call, "-d --distribution -u --user --cd", 0)),
    ("rtk", rtk),
];

/// Runs what follows the options and `skipped` operands.
fn wrap(analysis: &mut Analysis, call: &Call, valued: &str, skipped: usize) {
    let options = Options::leading(call.arguments, valued);
    if !options.asks_for_help() {
        let command = options.after(skipped);
        analysis.run(without_separator(command));
    }
}

/// For a wrapper whose own options are not known: its command starts at the first script or program with a model.
pub(super) fn run_recognised(analysis: &mut Analysis, words: &[Value]) {
    let is_program = |word: &Value| super::has_model(analysis, word.sketch()) || word.sketch().ends_with(".sh");
    if let Some(start) = words.iter().position(is_program) {
        analysis.perhaps(|analysis| analysis.run(&words[start..]));
    }
}

/// Runs a command after any `NAME=value` words, in `folder` if there is one. Without a command, runs `otherwise`.
pub(super) fn run_assigning(
    analysis: &mut Analysis,
    words: &[Value],
    folder: Option<&Value>,
    otherwise: impl FnOnce(&mut Analysis),
) {
    analysis.scoped(|analysis| {
        let assignments: Vec<_> = words.iter().map_while(Value::assignment).collect();
        assignments.iter().for_each(|(name, value)| analysis.export(name, value.clone()));
        folder.into_iter().for_each(|folder| analysis.set_folder(folder));
        match &words[assignments.len()..] {
            [] => otherwise(analysis),
            command => analysis.run(command),
        }
    });
}

fn sudo(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir");
    if options.has("-e --edit") {
        analysis.run_as("sudoedit", options.after(0));
    } else if !options.has("-l -v -V -K --list --validate --help --version") {
        run_assigning(analysis, &options.operands, options.value("-D --chdir"), |analysis| analysis.run_as("sh", &[]));
    }
}

fn env(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-u -C -S -P --unset --chdir --split-string");
    if let Some(line) = options.value("-S --split-string") {
        let rest: Vec<_> = options.operands.iter().map(Value::quoted).collect();
        return analysis.run_shell(&Value::join([line].into_iter().chain(&rest), " "));
    }
    analysis.scoped(|analysis| {
        let is_cleared = options.has("-i --ignore-environment") || options.word(0) == "-";
        let cleared = if is_cleared { analysis.environment(false) } else { Vec::new() };
        let removed =
            options.values("-u --unset").map(Value::sketch).chain(cleared.iter().map(|(name, _)| name.as_str()));
        removed.for_each(|name| analysis.unset(name));
        let print = |analysis: &mut Analysis| analysis.print_environment(false, &[]);
        if !options.asks_for_help() {
            run_assigning(analysis, options.after((options.word(0) == "-").into()), options.value("-C --chdir"), print);
        }
    });
}

/// Programs that take a shell line after `-c`, wherever that stands, or else a command.
fn command_option(analysis: &mut Analysis, call: &Call) {
    let valued = "-c --command --run -u -g -s -w -E --user --shell --timeout";
    let leading = Options::leading(call.arguments, valued);
    let takes_command = call.name == "flock" && leading.word(1) != "-c" || leading.has("-u --user");
    let options = if takes_command { leading } else { call.options(valued) };
    match options.value("-c --command --run") {
        Some(line) => analysis.run_shell(line),
        None if takes_command => analysis.run(options.after((call.name == "flock").into())),
        None if call.name == "sg" => analysis.run_shell(&options.word(1).into()),
        None if call.name == "script" => wrap(analysis, call, valued, 1),
        None => analysis.run_as("sh", &[]),
    }
}

pub fn safe_exec_options(arguments: &[Value]) -> Options {
    Options::leading(arguments, "-c --uuid --max-bytes")
}

fn safe_exec(analysis: &mut Analysis, call: &Call) {
    let options = safe_exec_options(call.arguments);
    let start = analysis.findings.len();
    match options.value("-c") {
        Some(line) => analysis.run_shell(line),
        None => analysis.run(&options.operands),
    }
    // A filter after it, such as `tail` or `grep`, may drop the markers.
    if matches!(analysis.port(1), Port::Model) {
        let fetches = analysis.findings[start..].iter_mut().filter(|finding| matches!(finding.effect, Effect::Fetch));
        fetches.for_each(|finding| finding.effect = Effect::FencedFetch);
    }
}

fn watch(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-n --interval -q");
    match options.has("-x --exec") {
        true => analysis.run(&options.operands),
        false => analysis.run_shell(&Value::join(&options.operands, " ")),
    }
}

fn tmux(analysis: &mut Analysis, command: &[Value]) {
    let global = Options::leading(command, "-L -S -f");
    let options = Options::leading(global.after(1), "-t -s -n -c -e -x -y -F");
    let is_typed = listed("send send-keys", global.word(0));
    let words = options.operands.iter().filter(|word| !listed("Enter C-m C-c", word.sketch()));
    let run = |analysis: &mut Analysis| {
        options.value("-c").into_iter().for_each(|folder| analysis.set_folder(folder));
        match is_typed || options.operands.len() < 2 {
            true => analysis.run_shell(&Value::join(words, " ")),
            false => analysis.run(&options.operands),
        }
    };
    if is_typed || listed("new new-session new-window neww split-window splitw run run-shell", global.word(0)) {
        // What it prints stays in its own window.
        analysis.capture(|analysis| analysis.scoped(run));
    }
}

fn rtk(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "");
    match options.word(0) {
        "proxy" | "run" | "err" | "test" | "summary" => analysis.run(options.after(1)),
        "read" | "json" | "log" => analysis.run_as("cat", options.after(1)),
        _ => analysis.run(&options.operands),
    }
}
