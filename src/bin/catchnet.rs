fn main() -> std::process::ExitCode {
    catchnet::cli::main()
}
