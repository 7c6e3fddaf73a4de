//! The command lines of interpreters: where each finds its code, and what the code is given.

use super::options::Options;
use super::{Call, Table, read_operands};
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::languages::interpreted::{self, Language, Lines, Script, first_file};
use crate::text::listed;
use crate::value::{Source, Stream, Value};
use crate::{path, rules};

pub const PROGRAMS: Table = &[
    ("python python2 python3 py pypy pypy3 ipython ipython3", python),
    ("flask", |analysis, call| {
        if call.options("-A --app -e --env-file").word(0) == "shell" {
            python(analysis, &Call { arguments: &[], ..*call });
        }
    }),
    ("node nodejs tsx ts-node ts-node-esm esno vite-node babel-node zx jiti", node),
    ("bun", bun),
    ("deno", deno),
    ("ruby jruby", |analysis, call| filter(analysis, call, Language::Ruby)),
    ("perl", |analysis, call| filter(analysis, call, Language::Perl)),
    ("php", php),
    ("awk gawk mawk nawk", awk),
];

const NODE_VALUED: &str = "-e --eval -r --require --import --loader --experimental-loader --input-type --env-file
    --env-file-if-exists -C --conditions --tsconfig -P --project -O --compiler-options --preload --cwd --title --run";
const JAVASCRIPT_EXTENSIONS: &str = "js mjs cjs ts mts cts jsx tsx";
/// The script of a command line: inline code, or else the first operand's file, or else standard input.
fn script(
    analysis: &mut Analysis,
    call: &Call,
    language: Language,
    inline: Option<Value>,
    operands: &[Value],
) -> Option<Script> {
    let after_name = |operands: &[Value]| [&[Value::from(call.name)], operands].concat();
    Some(match (inline, operands) {
        (Some(code), _) => {
            if language != Language::Awk {
                analysis.breach(rules::code::INLINE, call.name);
            }
            Script::new(language, code, after_name(operands))
        }
        (None, [file, ..]) if file != "-" => {
            let is_installed = interpreted::is_installed(&analysis.file(file).path);
            let content = analysis.read(file);
            // A file that is not there fails to run, unless a download has just made it.
            let is_there =
                analysis.exists(&analysis.file(file)) != Some(false) || content.sources.contains(&Source::Network);
            let code = (is_there && !is_installed).then(|| analysis.text(&content))?;
            Script { file: Some(file.clone()), ..Script::new(language, code, operands.to_vec()) }
        }
        (None, _) => {
            let input = analysis.has_input().then(|| analysis.take_input())?;
            let file = input.only_file();
            let argv = after_name(operands.get(1..).unwrap_or_default());
            Script { file, ..Script::new(language, analysis.text(&input), argv) }
        }
    })
}

fn run(analysis: &mut Analysis, script: Option<Script>) {
    match script {
        Some(script) => interpreted::run(analysis, &script),
        None if analysis.peek_input().sources.contains(&Source::Network) => {
            analysis.print(Stream::unknown_from(vec![Source::Network]))
        }
        None => {}
    }
}

fn python(analysis: &mut Analysis, call: &Call) {
    // What follows the value of `-c` or `-m` belongs to the code.
    let ends_options =
        |word: &Value| word.sketch().strip_prefix('-').is_some_and(|it| it.len() < 5 && it.ends_with(['c', 'm']));
    let own = call
        .arguments
        .iter()
        .position(ends_options)
        .map_or(call.arguments.len(), |at| call.arguments.len().min(at + 2));
    let options = Options::leading(&call.arguments[..own], "-c -m -W -X --check-hash-based-pycs");
    let mut operands = [&options.operands, &call.arguments[own..]].concat();
    if options.has("-h -V --help --version") {
        return;
    } else if let Some(module) = options.value("-m") {
        if listed("venv virtualenv base64 dotenv", module.sketch()) {
            return analysis.run(&[std::slice::from_ref(module), &operands].concat());
        } else if module == "json.tool" {
            let files = Options::read(&operands, "--indent").operands;
            let content = read_operands(analysis, &files[..files.len().min(1)]).obscured();
            return match files.get(1) {
                Some(output) => analysis.write(output, WriteMode::Replace, content),
                None => analysis.print(content),
            };
        }
        let stem = module.sketch().replace('.', "/");
        let below = |root| first_file(analysis, &format!("{root}{stem}"), &[".py", "/__main__.py"]);
        let Some(file) = below("").or_else(|| below("src/")) else { return run(analysis, None) };
        operands.insert(0, file);
    }
    let script = script(analysis, call, Language::Python, options.value("-c").cloned(), &operands);
    run(analysis, script);
}

fn node(analysis: &mut Analysis, call: &Call) {
    let skipped = usize::from(call.name == "tsx" && call.arguments.first().is_some_and(|word| word == "watch"));
    let mut options = Options::leading(&call.arguments[skipped..], NODE_VALUED);
    if options.has("-v -h -c --version --help --check --test --run") {
        return;
    }
    let prints_result = options.has("-p --print");
    let mut inline = options.value("-e --eval").or(options.value("--print")).cloned();
    if prints_result && inline.is_none() && !options.operands.is_empty() {
        inline = Some(options.operands.remove(0));
    } else if let Some(file) = options.operands.first_mut().filter(|_| inline.is_none()) {
        *file = first_file(analysis, file.sketch(), &["", ".js", ".ts", "/index.js"]).unwrap_or(file.clone());
    }
    analysis.scoped(|analysis| {
        options.values("--cwd").for_each(|folder| analysis.set_folder(folder));
        let preloads = options.values("-r --require --import").any(|module| module == "dotenv/config");
        let usual = (preloads || call.name == "bun").then(|| Value::from(".env"));
        usual
            .iter()
            .chain(options.values("--env-file --env-file-if-exists"))
            .for_each(|file| analysis.load_dotenv(file));
        let script = script(analysis, call, Language::JavaScript, inline, &options.operands);
        run(analysis, script.map(|script| Script { prints_result, ..script }));
    });
}

/// Its other subcommands are those of a package manager.
fn bun(analysis: &mut Analysis, call: &Call) {
    let is_run = |at: &usize| call.arguments[*at] == *"run";
    let mut arguments = call.arguments.to_vec();
    (0..arguments.len().min(3)).find(is_run).map(|at| arguments.remove(at));
    let options = Options::leading(&arguments, NODE_VALUED);
    if options.has("-e --eval -p --print")
        || options.word(0) == "-"
        || listed(JAVASCRIPT_EXTENSIONS, path::extension(options.word(0)))
    {
        node(analysis, &Call { arguments: &arguments, ..*call });
    }
}

fn deno(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, "");
    let has_subcommand = listed("run eval", global.word(0));
    let options = Options::leading(global.after(has_subcommand.into()), "-c --config --import-map --ext");
    let (file, is_inline) = (options.word(0), global.word(0) == "eval");
    if file.starts_with("https://") || file.starts_with("http://") {
        analysis.breach(rules::code::DOWNLOADED, "");
    } else if has_subcommand || listed(JAVASCRIPT_EXTENSIONS, path::extension(file)) {
        let inline = options.operands.first().filter(|_| is_inline).cloned();
        let script = script(analysis, call, Language::JavaScript, inline, options.after(is_inline.into()));
        run(analysis, script.map(|script| Script { prints_result: options.has("-p --print"), ..script }));
    }
}

fn php(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-r -f -d -c -S -t");
    if !options.has("-l -v -h -m -i -S --version --help --ini") {
        // What follows `--` is for a script on standard input.
        let file =
            options.value("-f").cloned().or((options.separator == Some(0) && !options.has("-r")).then(|| "-".into()));
        let operands: Vec<_> = file.into_iter().chain(options.operands.iter().cloned()).collect();
        let script = script(analysis, call, Language::Php, options.value("-r").cloned(), &operands);
        run(analysis, script);
    }
}

/// Perl and Ruby, which `-n` and `-p` turn into filters.
fn filter(analysis: &mut Analysis, call: &Call, language: Language) {
    let (inline, valued) = match language {
        Language::Perl => ("-e -E", "-e -E -I -i? -F? -M? -m? -C? -x? -d?"),
        _ => ("-e", "-e -I -r -C -E -i? -F? -W? -x?"),
    };
    let options = Options::leading(call.arguments, valued);
    let inline = options.has(inline).then(|| Value::join(options.values(inline), "\n"));
    if options.has("-c -h --help --version") || inline.is_none() && options.has("-v -V -S") {
        return;
    }
    let Some(script) = script(analysis, call, language, inline, &options.operands) else { return run(analysis, None) };
    let separator = options.value("-F").map_or_else(Value::unknown, |it| it.sketch().trim_matches('/').into());
    let files = script.argv[1..].to_vec();
    let lines = options.has("-n -p -a -F").then(|| Lines {
        input: read_operands(analysis, &files),
        separator,
        are_printed: options.has("-p"),
    });
    analysis.scoped(|analysis| {
        if options.values("-r").any(|library| library == "dotenv/load") {
            analysis.load_dotenv(&".env".into());
        }
        run_filter(analysis, &Script { lines, ..script }, if options.has("-i") { &files } else { &[] });
    });
}

/// Runs a script whose output takes the place of the `edited` files, if there are any.
fn run_filter(analysis: &mut Analysis, script: &Script, edited: &[Value]) {
    if edited.is_empty() {
        return interpreted::run(analysis, script);
    }
    let output = analysis.capture(|analysis| interpreted::run(analysis, script));
    // A one-liner that forgets to print leaves each file empty.
    let empties = output.chunks.is_empty()
        && script.lines.is_some()
        && script.file.is_none()
        && script.code.known().is_some()
        && analysis.has_fuel();
    match empties {
        true => edited.iter().for_each(|file| analysis.write(file, WriteMode::Replace, Stream::default())),
        false => analysis.rewrite(edited),
    }
}

fn awk(analysis: &mut Analysis, call: &Call) {
    let options =
        Options::leading(call.arguments, "-F -v -f -e -i -W --field-separator --assign --file --source --include");
    let (inline, operands) = match (options.value("-f --file"), options.value("-e --source")) {
        (Some(file), _) => (None, [std::slice::from_ref(file), &options.operands].concat()),
        (_, Some(code)) => (Some(code.clone()), options.operands.clone()),
        _ => (Some(options.operands.first().cloned().unwrap_or_default()), options.after(1).to_vec()),
    };
    let Some(mut script) = script(analysis, call, Language::Awk, inline, &operands) else { return };
    let (assigned, files): (Vec<_>, Vec<_>) =
        script.argv[1..].iter().cloned().partition(|word| word.assignment().is_some());
    let assignments = options.values("-v --assign").chain(&assigned).filter_map(Value::assignment);
    script.variables = assignments.map(|(name, value)| (name.into(), value)).collect();
    let separator = options.value("-F --field-separator").cloned().unwrap_or_else(Value::unknown);
    let is_in_place = options.values("-i --include").any(|library| library == "inplace");
    script.lines = Some(Lines { input: read_operands(analysis, &files), separator, are_printed: false });
    run_filter(analysis, &script, if is_in_place { &files } else { &[] });
}
