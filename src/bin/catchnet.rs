use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook runs before every tool call, so it does not wait for the argument parser to be built.
    if std::env::args_os().skip(1).eq(["hook", "--devin"]) {
        catchnet::hook::main();
    }
    catchnet::cli::main()
}
