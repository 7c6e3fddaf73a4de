fn main() {
    // A status on Windows does not fit the byte that `ExitCode` holds.
    std::process::exit(catchnet::cli::safe_exec::main())
}
