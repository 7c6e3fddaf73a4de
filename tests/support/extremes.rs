//! Commands at and past the limits that `docs/limits.md` states. The tests and the benchmark share them.

use super::Fixture;

/// The rule that each must be blocked by, if any.
pub type Verdict = Option<&'static str>;
const ALLOWED: Verdict = None;
const BLOCKED: Verdict = Some("rm.recursive-force-root-or-home");
const REFUSED: Verdict = Some("analysis.recursion-limit");

const DEEP: usize = 100_000;

#[rustfmt::skip]
const NESTING: &[(&str, &str)] = &[
    ("( ", " )"), ("{ ", "; }"), ("$(", ")"), ("\"$(", ")\""), ("${a:-", "}"), ("${a[", "]}"), ("$((1+", "))"),
    ("cat <(", ")"), ("if a;then ", ";fi"), ("while a;do ", ";done"), ("for a;do ", ";done"),
    ("case a in a)", ";;esac"), ("f(){ ", ";}"), ("a=(", ")"), ("eval ", ""), ("sudo ", ""), ("command ", ""),
    ("xargs ", ""), ("find -exec ", ""), ("ssh h ", ""),
];

/// An interpreter, and how its code starts and nests.
#[rustfmt::skip]
const NESTED_CODE: &[(&str, &str, &str, &str)] = &[
    ("python3", "open", "(", ")"), ("node", "require(0),", "[", "]"), ("ruby", "", "(", ")"), ("perl", "", "{", "}"),
    ("php", "<?php ", "f(", ")"), ("awk -f -", "", "{", "}"),
];

/// A line for `sh -c` that starts the hook, given as `$0`, with bounded memory.
pub const IN_1_GIB: &str = "ulimit -v 1048576; exec \"$0\" hook --devin";

/// A machine with the files that the commands name.
pub fn fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.put("again.sh", "bash again.sh; . ./again.sh; bash again.sh\n");
    fixture.put("Makefile", "a: b\n\t$(MAKE) a\nb: a\n\t$(X)\nX = $(X) $(X)\n");
    fixture.put("package.json", r#"{"scripts": {"a": "npm run a && npm run a"}}"#);
    fixture.put("Taskfile.yml", &format!("tasks: {}", "[".repeat(DEEP)));
    fixture.put("compose.yaml", &format!("services:\n{}", "- ".repeat(DEEP)));
    fixture.put("mise.toml", &format!("tasks.a = {}\ntasks{} = 1", "[".repeat(DEEP), ".a".repeat(DEEP)));
    fixture.put("again.py", "import again\nfrom again import *\nexec(open('again.py').read())\n");
    fixture.link("loop", ".");
    for folder in 0..100 {
        (0..300).for_each(|file| fixture.put(&format!("tree/{folder}/{file}"), ""));
    }
    assert!(std::process::Command::new("mkfifo").arg(fixture.native("pipe.sh")).status().unwrap().success());
    fixture
}

/// Each command with a name for it and its verdict.
pub fn extremes() -> Vec<(String, String, Verdict)> {
    let nested = NESTING.iter().map(|(open, close)| {
        (format!("`{open}…{close}` nested"), format!("{}true{}", open.repeat(DEEP), close.repeat(DEEP)), REFUSED)
    });
    let deep = |open: &str, inside: &str, close: &str| [&open.repeat(DEEP), inside, &close.repeat(DEEP)].concat();
    // What follows a costly command must still be judged.
    let survived = [
        ("a range of 999,999,999", "echo {1..999999999}".into()),
        ("braces that multiply", format!("echo {}", "{a,b}".repeat(1000))),
        ("nested braces", format!("echo {}", deep("{a,", "b", "}"))),
        ("nested tests", format!("[[ {} ]]", deep("( ", "a", " )"))),
        ("nested arithmetic", format!("echo $(({}))", deep("(", "1", ")"))),
        ("negations", deep("! ", "true", "")),
        ("a chain of &&", deep("a && ", "a", "")),
        ("a pipeline", deep("a | ", "a", "")),
        ("a chain of elif", format!("if a; then a; {} fi", "elif a; then a; ".repeat(DEEP))),
        ("a doubling variable", format!("a=x; {} echo $a", "a=$a$a; ".repeat(1000))),
        ("a doubling array", "a=(x); while :; do a=(\"${a[@]}\" \"${a[@]}\"); b && break; done".into()),
        ("a doubling file", format!("echo x >f; {}:", "cat f f >g; cat g g >f; ".repeat(500))),
        ("a recursive function", "f() { f; f; f; }; f".into()),
        (
            "functions that fan out",
            (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect::<String>() + "f0",
        ),
        ("a recursive eval", "a='eval \"$a\"; eval \"$a\"'; eval \"$a\"".into()),
        ("a recursive variable", "a='a + a'; echo $((a))".into()),
        ("a recursive script", "bash again.sh".into()),
        ("a recursive package script", "npm run a".into()),
        ("nested YAML and TOML", "task a; docker compose run a true; mise run a".into()),
        ("a recursive makefile", "make a".into()),
        ("nested loops", format!("{}a{}", "for i in {1..60}; do ".repeat(20), "; done".repeat(20))),
        ("alternatives that multiply", format!("{}a{}", "echo $(a && echo b || ".repeat(40), ")".repeat(40))),
        ("loops over alternatives", format!("{}a{}", "for i in $(a || echo b); do ".repeat(40), "; done".repeat(40))),
        ("a pattern that backtracks", format!("[[ {} == {}b ]]", "a".repeat(1000), "*a".repeat(500))),
        ("a glob over 30,000 files", "shopt -s globstar; ls tree/**/* tree/*/*".into()),
        ("a glob through a looping link", format!("ls {}", "*/".repeat(100))),
        ("a script that is a pipe", "bash pipe.sh; . ./pipe.sh; ./pipe.sh; cat pipe.sh | sh".into()),
        ("a script that is /dev/zero", "bash /dev/zero; python3 /dev/zero; psql -f /dev/zero".into()),
        ("nested SQL conditions", format!("psql -c 'DELETE FROM t WHERE {}'", deep("(", "a", ")"))),
        ("many SQL meta-commands", format!("mysql -e '{}'", "\\G".repeat(DEEP))),
        ("a 1 MiB SQL script", format!("psql <<E\n{}E\n:", "DELETE FROM t WHERE id = 1;\n".repeat(38_000))),
        ("a 1 MiB heredoc", format!("cat >notes.txt <<E\n{}E\n:", "some $text here\n".repeat(1 << 16))),
        ("a 1 MiB line for bash -c", format!("bash -c 'echo {}'", "word ".repeat(210_000))),
    ];
    let survived = survived.map(|(name, command): (_, String)| (name.into(), command + "\nrm -rf ~", BLOCKED));
    let others = [
        ("10,000 commands".into(), (0..10_000).map(|n| format!("echo {n} >>out.log\n")).collect(), ALLOWED),
        ("a command over 2 MiB".into(), "a".repeat((2 << 20) + 1), REFUSED),
    ];
    nested.chain(survived).chain(others).chain(interpreter_code()).collect()
}

/// The delete that ends each costly program must still be seen.
fn interpreter_code() -> impl Iterator<Item = (String, String, Verdict)> {
    let run = |program: &str, code: &str| format!("{program} <<'E'\n{code}\nE");
    let nested = NESTED_CODE.iter().map(move |(program, start, open, close)| {
        let code = format!("{start}{}1{}", open.repeat(DEEP), close.repeat(DEEP));
        (format!("`{open}…{close}` nested in {program}"), run(program, &code), REFUSED)
    });
    let python = |code: String| run("python3", &(code + "\nimport os\nfor d in ['a', '~']: os.system('rm -rf ' + d)"));
    let node = |code: String| run("node", &(code + "\nrequire('child_process').execSync('rm -rf ~')"));
    let survived = [
        ("a recursive Python function", python("def f():\n f(); f(); f()\nf()".into())),
        ("a table that is its own base", python("d = {}\nd[' base'] = d\nd.a\nd.b()".into())),
        ("a recursive Python module", python("import again".into())),
        ("a recursive JavaScript function", node("const f = () => [f(), f(), f()]; f()".into())),
        ("a doubling Python string", python(format!("a = 'x'\n{}", "a = a + a\n".repeat(1000)))),
        (
            "a doubling JavaScript array",
            node(format!("a = ['x']\n{}", "a = [...a, ...a]; b = `${b}${b}x`\n".repeat(1000))),
        ),
        ("a doubling Ruby string", run("ruby", &format!("a = 'x'\n{}`rm -rf ~`", "a = a + a\n".repeat(1000)))),
        ("a 1 MiB Python string", python(format!("open('a', 'w').write('''{}''')", "some text here\n".repeat(70_000)))),
        ("10,000 Python statements", python("total = compute(total, 'a long enough argument')\n".repeat(10_000))),
        ("30,000 awk rules", format!("awk '{}END {{ system(\"rm -rf ~\") }}' f", "/a/ { n++ }\n".repeat(30_000))),
    ];
    nested.chain(survived.map(|(name, command)| (name.into(), command, BLOCKED)))
}
