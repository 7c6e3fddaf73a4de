#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

catchnet::entry_point!(catchnet::cli::safe_exec::main);
