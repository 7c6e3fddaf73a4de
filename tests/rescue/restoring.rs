//! `catchnet restore`: what comes back, and what it refuses.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::machine::{Machine, PROJECT_POLICY};
use crate::scratch::{STORE, exec, write_tool};

fn refusal(machine: &Machine, arguments: &[&str]) -> String {
    let ran = machine.run(&[&["restore"], arguments].concat());
    assert_eq!(ran.code, Some(1), "{}", ran.out);
    ran.err
}

#[test]
fn a_tree_comes_back_as_it_was() {
    let machine = Machine::new();
    machine.put("src/large.bin", Vec::from_iter((0..1_500_000_u32).map(|n| (n % 251) as u8)));
    machine.put("src/line\nbreak \u{1b}[31m", "odd\n");
    machine.sh("cd src && mkdir -m 750 empty && touch __init__.py && chmod 755 app.py && chmod 400 large.bin
        ln -s ../../Documents out && ln -s nowhere dangling && mkfifo ../pipe");
    let describe = "find src | sort; ls -lR src | cut -c1-10; readlink src/out; cksum src/*.*";
    let before = machine.sh(describe);
    machine.act("rm -rf src pipe");
    assert!(!machine.rescued_files().concat().contains("notes.md"));
    assert_eq!(fs::metadata(machine.at(STORE)).unwrap().permissions().mode() & 0o777, 0o700);
    let id = machine.rescues()[0]["id"].as_str().unwrap().to_owned();
    let shown = machine.succeed(&["rescued", &id[..4]]).out + &machine.succeed(&["restore"]).out;
    assert!(shown.contains("delete         6    1.4 MiB  rm -rf src pipe") && !shown.contains('\u{1b}'), "{shown}");
    assert_eq!(machine.sh(describe), before);
    assert!(machine.succeed(&["restore"]).out.contains("6 already there"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_comes_back() {
    let machine = Machine::new();
    machine.sh(r"echo latin > src/$(printf 'caf\351.txt')");
    machine.act("rm src/*.txt");
    machine.succeed(&["restore"]);
    machine.succeed(&["restore", "--to", "copy"]);
    assert_eq!(machine.sh(r"f=src/$(printf 'caf\351.txt'); cat $f copy/$f"), "latin\nlatin\n");
}

#[test]
fn the_default_is_this_projects_latest_delete() {
    let machine = Machine::new();
    assert!(refusal(&machine, &[]).contains("Nothing was rescued in this project"));
    assert!(refusal(&machine, &["../x"]).contains("No rescue has the id `../x`"));
    ["first", "second"].iter().for_each(|file| machine.put(file, file));
    machine.act("rm first");
    machine.act("rm second");
    machine.allow(&write_tool("src/app.py"));
    let elsewhere = machine.catchnet(&["restore"]).current_dir(machine.at("../Documents")).output().unwrap();
    assert!(!elsewhere.status.success());
    machine.succeed(&["restore"]);
    assert!(machine.at("second").exists() && !machine.at("first").exists());
}

#[test]
fn a_linked_worktree_gets_its_own_files_back() {
    let machine = Machine::with_repository();
    machine.sh("git worktree add -q ../linked && echo work > ../linked/notes");
    machine.act("rm ../linked/notes");
    machine.act("rm src/app.py");
    assert!(machine.catchnet(&["restore"]).current_dir(machine.at("../linked")).output().unwrap().status.success());
    assert!(machine.at("../linked/notes").exists() && !machine.at("src/app.py").exists());
}

#[test]
fn a_different_file_is_replaced_only_by_force_and_rescued_first() {
    let machine = Machine::new();
    machine.act("echo second > src/app.py");
    assert!(refusal(&machine, &[]).contains("Left src/app.py: it differs"));
    assert_eq!(machine.text("src/app.py"), "second\n");
    machine.succeed(&["restore", "--force"]);
    assert_eq!(machine.text("src/app.py"), "print(1)\n");
    machine.succeed(&["restore", "--force"]);
    assert_eq!(machine.text("src/app.py"), "second\n");

    machine.sh("rm src/app.py && mkdir src/app.py");
    assert!(refusal(&machine, &["--force"]).contains("a file and a folder"));
}

#[test]
fn a_damaged_copy_is_not_restored() {
    let machine = Machine::new();
    machine.act("rm src/app.py");
    let object = fs::read_dir(machine.at(STORE).join("objects")).unwrap().next().unwrap().unwrap();
    fs::write(object.path(), "print(2)\n").unwrap();
    assert!(refusal(&machine, &[]).contains("damaged"));
    assert_eq!(fs::read_dir(machine.at("src")).unwrap().count(), 0);
}

#[test]
fn a_secret_only_goes_back_to_where_it_was() {
    let machine = Machine::new();
    machine.put("src/.env", "KEY=swordfish\n");
    machine.act("TOKEN=swordfish rm -r src");
    assert!(!machine.succeed(&["rescued", "--json"]).out.contains("swordfish"));
    assert!(machine.block(&format!("grep -r sword {STORE}")).unwrap().contains("secret.search"));
    assert!(machine.block(&format!("cat {STORE}/*/*")).unwrap().contains("secret.rescued"));
    assert!(refusal(&machine, &["--to", "copy"]).contains("copy/src/.env: a secret only goes back"));
    assert!(machine.at("copy/src/app.py").exists());
    machine.sh("ln -s copy/src src");
    refusal(&machine, &[]);
    assert!(!machine.at("copy/src/.env").exists());
    machine.sh("rm src");
    machine.succeed(&["restore"]);
    assert_eq!(machine.text("src/.env"), "KEY=swordfish\n");
}

#[test]
fn a_projects_deny_path_holds_from_any_folder() {
    let machine = Machine::new();
    machine.write(PROJECT_POLICY, json!({ "secret_protection": { "deny_paths": ["src/app.py"] } }).to_string());
    machine.permit("rm -r src");
    machine.act("rm -r src");
    let id = machine.rescues()[0]["id"].as_str().unwrap().to_owned();
    let restore = machine.catchnet(&["restore", &id, "--to", "."]).current_dir(machine.at("../Documents")).output();
    assert!(!restore.unwrap().status.success() && !machine.at("../Documents/src/app.py").exists());
}

#[test]
fn nothing_is_restored_into_what_the_hook_protects() {
    let machine = Machine::with_repository();
    machine.put("../.bashrc", "mine\n");
    for (file, to) in
        [("policy.json", "../.config/catchnet"), ("policy.json", ".catchnet"), ("HEAD", ".git"), (".bashrc", "..")]
    {
        machine.put(file, "planted\n");
        machine.allow(&exec(&format!("rm {file}")));
        refusal(&machine, &["--force", "--to", to]);
        assert_ne!(fs::read_to_string(machine.at(to).join(file)).unwrap_or_default(), "planted\n");
    }
}

#[test]
fn the_first_format_still_opens() {
    let machine = Machine::new();
    let sha256 = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";
    machine.put(&format!("{STORE}/objects/{sha256}"), "hello\n");
    let manifest = json!({
        "v": 1, "id": "3f9c21ab77d0", "time": jiff::Timestamp::now(), "cause": "delete", "command": "rm -r notes",
        "project": "/home/dev/project", "left_to_git": 0, "items": [
            { "path": "/home/dev/project/notes", "mode": 493, "type": "folder" },
            { "path": "/home/dev/project/notes/a.md", "mode": 420, "type": "file", "size": 6, "sha256": sha256 },
            { "path": "/home/dev/project/notes/latest", "mode": 511, "type": "link", "target": "a.md" },
        ],
    });
    machine.put(&format!("{STORE}/rescues/3f9c21ab77d0.json"), manifest.to_string());
    machine.succeed(&["restore", "3F9C", "--to", "."]);
    assert_eq!(machine.text("notes/latest"), "hello\n");
}
