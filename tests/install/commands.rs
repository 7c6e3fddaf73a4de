//! `catchnet install` and `catchnet uninstall` through the real binary.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};

use catchnet::install::MAX_CONFIG_BYTES;
use catchnet::text::shell_quote;
use serde_json::json;

use crate::home::{BUILT, Home, link, run, write};

const USERS: &str = "\u{feff}{\r\n\t// Mine.\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [],\r\n\t},\r\n}\r\n";

#[test]
fn a_missing_config_is_created_private_with_only_our_hooks() {
    let home = Home::new();
    home.catchnet("install --devin").expect(0, &format!("{}\nRestart Devin CLI", home.config.display()));
    assert_eq!(fs::metadata(&home.config).unwrap().mode() & 0o777, 0o600);
    let (config, guard) = (home.json(), home.guard_command());
    let plain = format!("{} hook --devin", shell_quote(home.binary.to_str().unwrap()));
    assert!(guard.starts_with(&format!("{plain} || ")), "{guard}");
    let handlers = |command| json!([{"type": "command", "command": command, "timeout": 30}]);
    let fence = json!({"matcher": config["hooks"]["PostToolUse"][0]["matcher"], "hooks": handlers(plain)});
    assert_eq!(config, json!({"hooks": {"PreToolUse": [{"hooks": handlers(guard)}], "PostToolUse": [fence]}}));
    assert!(!home.path(".local").exists());
}

#[test]
fn a_second_install_writes_nothing_and_uninstall_gives_back_the_bytes() {
    let home = Home::with_config(USERS);
    home.catchnet("install").expect(0, "Installed");
    let inode = fs::metadata(&home.config).unwrap().ino();
    home.catchnet("install").expect(0, "already installed");
    assert_eq!(fs::metadata(&home.config).unwrap().ino(), inode);
    home.catchnet("uninstall").expect(0, &format!("{}\nRestart Devin CLI", home.config.display()));
    assert_eq!(home.text(), USERS);
}

#[test]
fn an_empty_fence_key_outlasts_install_repair_and_uninstall() {
    let text = r#"{"hooks": {"PreToolUse": [], "PostToolUse": []}}"#;
    let home = Home::with_config(text);
    home.catchnet("install").expect(0, "Installed");
    write(&home.config, home.text().replace(": 30", ": 5"), 0o644);
    home.catchnet("install").expect(0, "Installed");
    home.catchnet("uninstall").expect(0, "Removed");
    assert_eq!(home.text(), text);
}

#[test]
fn uninstall_with_nothing_of_ours_writes_nothing() {
    let home = Home::new();
    home.catchnet("uninstall --devin").expect(0, "not installed");
    assert!(!home.path(".config").exists());
    write(&home.config, USERS, 0o444);
    home.catchnet("uninstall --devin").expect(0, "not installed");
    assert_eq!(home.text(), USERS);
}

#[test]
fn no_fence_leaves_out_the_second_entry_or_takes_it_out() {
    let home = Home::new();
    for (arguments, said, fences) in [
        ("install --no-fence", "Installed", false),
        ("install", "fencing stays off", false),
        ("install --fence", "Installed", true),
        ("install", "already installed", true),
        ("install --no-fence", "Installed", false),
        ("uninstall", "Removed", false),
        ("install", "Installed", true),
    ] {
        home.catchnet(arguments).expect(0, said);
        assert_eq!(home.json()["hooks"].get("PostToolUse").is_some(), fences);
    }
}

#[test]
fn a_dry_run_prints_a_diff_and_writes_nothing() {
    let home = Home::with_config(USERS);
    let plain = run(home.command(BUILT).args(["install", "--dry-run"])).expect(0, "\n-\t\t\"PreToolUse\": [],\r\n");
    assert!(plain.stdout.starts_with("Would copy") && !plain.stdout.contains('\x1b'), "{plain:?}");
    run(home.command(BUILT).args(["install", "--dry-run"]).env("CLICOLOR_FORCE", "1")).expect(0, "\x1b[32m+");
    assert_eq!(home.text(), USERS);
    assert!(!home.path(".local").exists());

    home.catchnet("install");
    let installed = home.text();
    home.catchnet("uninstall --dry-run").expect(0, "\n+\t\t\"PreToolUse\": [],\r\n");
    assert_eq!(home.text(), installed);
}

#[test]
fn xdg_config_home_is_used_as_given() {
    let home = Home::new();
    for (value, config) in [("~/x", "~/x/devin/config.json"), ("", ".config/devin/config.json")] {
        assert!(!home.config.exists());
        run(home.command(&home.binary).arg("install").env("XDG_CONFIG_HOME", value)).expect(0, config);
        assert!(home.path(config).is_file());
    }
}

#[test]
fn links_mode_and_owner_survive() {
    let home = Home::new();
    let real = home.path("dotfiles/devin.json");
    write(&real, "{}", 0o640);
    // Only root can give a file away. For anyone else the owner that must be kept is their own.
    let _ = chown(&real, Some(1234), Some(5678));
    fs::create_dir_all(home.config.parent().unwrap()).unwrap();
    symlink("devin.json", home.path("dotfiles/current")).unwrap();
    symlink("../../dotfiles/current", &home.config).unwrap();
    let access = || fs::metadata(&real).map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
    let before = access();
    home.catchnet("install").expect(0, "Installed");
    assert!(home.config.is_symlink() && fs::read_to_string(&real).unwrap().contains("hook --devin"));
    assert_eq!(access(), before);

    fs::remove_file(&real).unwrap();
    home.catchnet("install").expect(0, "Installed");
    assert!(home.config.is_symlink() && real.is_file());
}

#[test]
fn a_broken_config_stops_every_command_with_one_message() {
    for (text, message) in [
        ("{\n  \"a\": 1 \"b\"", "Failed to parse Devin CLI config PATH: Expected comma on line 2 column 9"),
        ("[]", "Devin CLI config PATH must be a JSON object"),
        (r#"{"hooks": []}"#, r#"Devin CLI config PATH "hooks" must be an object"#),
        (r#"{"hooks": {"PreToolUse": {}}}"#, r#"Devin CLI config PATH "hooks.PreToolUse" must be an array"#),
    ] {
        let home = Home::with_config(text);
        let message = message.replace("PATH", home.config.to_str().unwrap()) + "\n";
        for command in ["install", "uninstall"] {
            let outcome = run(home.command(BUILT).arg(command));
            assert_eq!((outcome.status, &*outcome.stdout, &outcome.stderr), (1, "", &message));
        }
        home.catchnet("doctor").expect(1, &format!("\nError (Devin CLI): {message}")).expect(1, "not configured");
        assert_eq!(home.text(), text);
        assert!(!home.path(".local").exists());
    }
}

#[test]
fn a_config_that_cannot_be_written_stays_as_it_is() {
    let home = Home::with_config(USERS);
    // A limit on file size fails the write part way, as a full disk does.
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$0" install"#;
    let long = format!("{USERS}// {}", "x".repeat(4096));
    write(&home.config, &long, 0o644);
    run(home.command("sh").args(["-c", limited]).arg(&home.binary)).expect(1, "Failed to write Devin CLI config");
    assert_eq!(home.text(), long);
    assert_eq!(fs::read_dir(home.config.parent().unwrap()).unwrap().count(), 1);

    write(&home.config, USERS, 0o444);
    run(home.command(BUILT).arg("install")).expect(1, "the file is read-only");
    assert_eq!(home.text(), USERS);
    assert!(!home.path(".local").exists());
}

#[test]
fn what_cannot_be_a_config_is_refused() {
    let home = Home::with_config("");
    fs::File::create(&home.config).unwrap().set_len(MAX_CONFIG_BYTES + 1).unwrap();
    home.catchnet("install").expect(1, "larger than 64 MiB");
    fs::remove_file(&home.config).unwrap();
    symlink("config.json", &home.config).unwrap();
    home.catchnet("install").expect(1, "Failed to read");
    fs::remove_file(&home.config).unwrap();
    fs::create_dir(&home.config).unwrap();
    home.catchnet("install").expect(1, "not a regular file");
}

#[test]
fn binaries_in_a_build_folder_are_copied_and_no_other_program_is_lost() {
    let home = Home::new();
    let [catchnet, safe_exec, aside] =
        ["catchnet", "safe-exec", "safe-exec.old1"].map(|name| home.path(".local/bin").join(name));
    write(&safe_exec, "#!/bin/sh\n", 0o755);
    run(home.command(BUILT).args(["install", "--dry-run"])).expect(0, "Would move");
    run(home.command(BUILT).arg("install")).expect(0, "safe-exec.old1").expect(0, "to PATH");
    assert!(home.guard_command().starts_with(&shell_quote(catchnet.to_str().unwrap())));
    run(home.command(&catchnet).arg("--version")).expect(0, env!("CARGO_PKG_VERSION"));
    assert!(fs::read(safe_exec).unwrap() == fs::read(env!("CARGO_BIN_EXE_safe-exec")).unwrap());
    assert_eq!(fs::read(aside).unwrap(), b"#!/bin/sh\n");
    let again = run(home.command(BUILT).arg("install")).expect(0, "already installed");
    assert_eq!(again.stdout.lines().count(), 1);
}

#[test]
fn a_temporary_or_renamed_binary_is_copied() {
    for name in ["scratch/catchnet", "bin/catchnet-linux-x64"] {
        let home = Home::new();
        link(&home.path(name));
        run(home.command(home.path(name)).arg("install").env("TMPDIR", home.path("scratch"))).expect(0, "Copied");
        assert!(home.guard_command().contains("/.local/bin/catchnet' hook"));
    }
}

#[test]
fn the_command_blocks_when_its_binary_is_killed_or_missing() {
    let home = Home::new();
    home.catchnet("install");
    let blocks = || {
        let outcome = run(home.command("sh").args(["-c", &home.guard_command()]));
        outcome.expect(2, "catchnet install --devin").expect(2, home.config.to_str().unwrap());
    };
    write(&home.binary, "#!/bin/sh\nkill -9 $$\n", 0o755);
    blocks();
    fs::remove_file(&home.binary).unwrap();
    blocks();
}

#[test]
fn install_says_that_cc_safety_net_is_there() {
    let theirs = json!({"hooks": [{"type": "command", "command": "npx -y cc-safety-net hook --devin"}]});
    let home = Home::with_config(json!({"hooks": {"PreToolUse": [theirs]}}).to_string());
    home.catchnet("install").expect(0, "CC Safety Net is installed too, and will repeat denials");
    assert_eq!(home.json()["hooks"]["PreToolUse"][0], theirs);
}
