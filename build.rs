//! Links the binaries statically on Linux, where the dynamic loader would be a third of the hook's time.
//!
//! `-C target-feature=+crt-static` cannot be set from a manifest, so `cargo install` would lose it.
//! Instead, linker scripts named like the shared libraries point the linker at the static ones.
//! `hot.ld` then puts the code that every call runs on few pages.

use std::{env, fs, path::Path, process::Command};

const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libgcc_s.so", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "GROUP(-l:libm.a)"),
];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(name).unwrap_or_default();
    let target = setting("TARGET");
    if target.ends_with("windows-msvc") {
        // The nesting limit assumes the 8 MiB stack that other platforms give the main thread.
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let native_glibc = target.ends_with("linux-gnu") && target == setting("HOST");
    if !native_glibc || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return Ok(());
    }
    if !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(is_installed) {
        println!("cargo::warning=static glibc is not installed: linking dynamically, so the hook starts slower");
        return Ok(());
    }
    let folder = setting("OUT_DIR");
    for (name, script) in STAND_INS {
        fs::write(Path::new(&folder).join(name), script)?;
    }
    for argument in [&format!("-L{folder}"), "-static", "-no-pie", "-Wl,--wrap=_dl_get_origin"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    // The default linkers read this script. One that the user has chosen, such as mold, may not.
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    if setting("PROFILE") == "release" && setting("RUSTC_LINKER").is_empty() && !flags.contains("link") {
        println!("cargo::rerun-if-changed=hot.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/hot.ld", setting("CARGO_MANIFEST_DIR"));
    }
    Ok(())
}

/// The compiler prints a full path for a library that it has, and the bare name otherwise.
fn is_installed(library: &str) -> bool {
    let answer = Command::new("cc").arg(format!("-print-file-name={library}")).output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}
