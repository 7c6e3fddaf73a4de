//! Programs that start another program.

use super::options::Options;
use super::{Call, Table};
use crate::analysis::{Analysis, Port};
use crate::effect::Effect;
use crate::shell::escapes;
use crate::text::listed;
use crate::value::{Stream, Value};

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
    ("at batch", |analysis, _| analysis.run(&["sh".into()])),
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
    ("npx pnpx bunx uvx", |analysis, call| run_package(analysis, call.arguments)),
    ("dotenv dotenvx env-cmd foreman honcho", dotenv),
    (
        "npm pnpm yarn bun uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba bundle composer mise asdf
         rbenv pyenv nvm fnm volta rustup direnv nix devbox doppler op infisical aws-vault railway chamber lerna tox
         opam stack cabal",
        run_subcommand,
    ),
];

const RUNNER_VALUED: &str =
    "-p --package -c --call --command -w --workspace -F --filter -C --dir --cwd --prefix --directory --project
    --with --with-requirements --python --from --extra --group --env-file -n --name --spec --using --node
    --index-url --config --env";

/// Runs what follows the options and `skipped` operands.
fn wrap(analysis: &mut Analysis, call: &Call, valued: &str, skipped: usize) {
    let options = Options::leading(call.arguments, valued);
    if !options.asks_for_help() {
        let command = options.after(skipped);
        analysis.run(command.strip_prefix(&[Value::from("--")]).unwrap_or(command));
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
fn run_assigning(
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
        analysis.run(&[&["sudoedit".into()], options.after(0)].concat());
    } else if !options.has("-l -v -V -K --list --validate --help --version") {
        run_assigning(analysis, &options.operands, options.value("-D --chdir"), |analysis| {
            analysis.run(&["sh".into()])
        });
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
        None if call.name == "script" => analysis.run(Options::leading(call.arguments, valued).after(1)),
        None => analysis.run(&["sh".into()]),
    }
}

fn safe_exec(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-c --uuid --max-bytes");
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
        "read" | "json" | "log" => analysis.run(&[&["cat".into()], options.after(1)].concat()),
        _ => analysis.run(&options.operands),
    }
}

/// Runs a program from a package, whose name may carry a scope and a version.
fn run_package(analysis: &mut Analysis, arguments: &[Value]) {
    let mut options = Options::leading(arguments, RUNNER_VALUED);
    if let Some(line) = options.value("-c --call --command") {
        return analysis.run_shell(line);
    }
    if let Some(program) = options.operands.first_mut().filter(|program| !program.sketch().starts_with(['.', '/'])) {
        let unscoped =
            if program.sketch().starts_with('@') { crate::path::name(program.sketch()) } else { program.sketch() };
        *program = unscoped.split('@').next().unwrap_or_default().into();
    }
    let is_python = crate::path::extension(options.word(0)) == "py";
    if is_python && options.word(0).contains("://") {
        analysis.breach(crate::rules::code::DOWNLOADED, "");
    }
    let interpreter = (is_python || options.word(0) == "-").then(|| Value::from("python"));
    let command: Vec<_> = interpreter.into_iter().chain(options.operands.iter().cloned()).collect();
    analysis.scoped(|analysis| {
        options.values("--env-file").for_each(|file| analysis.load_dotenv(file));
        run_assigning(analysis, &command, options.value("-C --dir --cwd --directory"), |_| {});
    });
}

/// `uv run`, `bundle exec` and the like. A package manager's `run` starts a script instead.
fn run_subcommand(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, RUNNER_VALUED);
    match (call.name, global.word(0), global.after(1)) {
        ("bun", "exec", line) => return analysis.run_shell(&Value::join(line, " ")),
        ("yarn", "workspace" | "workspaces", rest) => {
            return rest.split(|word| word == "exec").skip(1).for_each(|command| analysis.run(command));
        }
        _ => {}
    }
    let starts = match call.name {
        "npm" | "pnpm" | "yarn" | "bun" | "composer" => "exec dlx x",
        "nix" => "develop shell",
        _ => "run exec x",
    };
    let rest = global.after(if global.word(0) == "tool" { 2 } else { 1 });
    if !listed(starts, global.word(usize::from(global.word(0) == "tool"))) {
        return;
    }
    let takes_operand = listed("mise direnv aws-vault chamber nix rustup nvm", call.name);
    let ends = if takes_operand { "-- -c --command" } else { "--" };
    let has_separator = takes_operand || listed("doppler op infisical", call.name);
    let separator = rest.iter().position(|word| listed(ends, word.sketch())).filter(|_| has_separator);
    let skipped = separator.map_or(usize::from(takes_operand), |separator| separator + 1);
    analysis.scoped(|analysis| {
        global.value("-C --dir --cwd --directory").into_iter().for_each(|folder| analysis.set_folder(folder));
        run_package(analysis, rest.get(skipped..).unwrap_or_default());
    });
}

fn dotenv(analysis: &mut Analysis, call: &Call) {
    let valued = "-e -f -v -p -c --file --env-file";
    let (first, usual) = (Options::leading(call.arguments, valued), Value::from(".env"));
    let second = Options::leading(first.after(usize::from(first.word(0) == "run")), valued);
    let files: Vec<_> =
        [&first, &second].into_iter().flat_map(|options| options.values("-e -f --file --env-file")).collect();
    let files = if files.is_empty() { vec![&usual] } else { files };
    analysis.scoped(|analysis| {
        files.iter().for_each(|file| analysis.load_dotenv(file));
        if first.has("-p") || listed("get list", first.word(0)) {
            files.iter().for_each(|file| analysis.print(Stream::obscured(&analysis.read(file))));
        }
        analysis.run(&second.operands);
    });
}
