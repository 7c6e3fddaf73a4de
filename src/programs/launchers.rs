//! Programs that start another from a package, or in a project's environment.

use super::options::Options;
use super::wrappers::run_assigning;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::text::listed;
use crate::value::Value;
use crate::{path, rules};

pub const PROGRAMS: Table = &[
    ("npx pnpx bunx uvx", |analysis, call| run_package(analysis, call.arguments)),
    ("dotenv dotenvx env-cmd foreman honcho", dotenv),
    (
        "npm pnpm yarn bun uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba bundle composer mise asdf
         rbenv pyenv nvm fnm volta rustup direnv nix devbox doppler op infisical aws-vault railway chamber lerna tox
         opam stack cabal",
        run_subcommand,
    ),
];

const VALUED: &str =
    "-p --package -c --call --command -w --workspace -F --filter -C --dir --cwd --prefix --directory --project
    --with --with-requirements --python --from --extra --group --env-file -n --name --spec --using --node
    --index-url --config --env";

/// Runs a program from a package, whose name may carry a scope and a version.
fn run_package(analysis: &mut Analysis, arguments: &[Value]) {
    let mut options = Options::leading(arguments, VALUED);
    if let Some(line) = options.value("-c --call --command") {
        return analysis.run_shell(line);
    }
    if let Some(program) = options.operands.first_mut().filter(|program| !program.sketch().starts_with(['.', '/'])) {
        let unscoped = if program.sketch().starts_with('@') { path::name(program.sketch()) } else { program.sketch() };
        *program = unscoped.split('@').next().unwrap_or_default().into();
    }
    let is_python = path::extension(options.word(0)) == "py";
    if is_python && options.word(0).contains("://") {
        analysis.breach(rules::code::DOWNLOADED, "");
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
    let global = Options::leading(call.arguments, VALUED);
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
    let verb = usize::from(global.word(0) == "tool");
    let rest = global.after(verb + 1);
    if !listed(starts, global.word(verb)) {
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
            files.iter().for_each(|file| analysis.print(analysis.read(file).obscured()));
        }
        analysis.run(&second.operands);
    });
}
