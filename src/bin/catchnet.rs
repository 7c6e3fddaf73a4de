#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

fn run() -> i32 {
    // The hook runs before every tool call, so it does not wait for the argument parser to be built.
    if std::env::args_os().skip(1).eq(["hook", "--devin"]) {
        catchnet::hook::main();
    }
    i32::from(catchnet::cli::main() != std::process::ExitCode::SUCCESS)
}

catchnet::entry_point!(run);
