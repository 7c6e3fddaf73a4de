//! Rules about deleting and overwriting files. Ids are CC Safety Net's where it has the same rule.

const NARROW: &str = "Name only what you mean inside the project, or ask the user to run it.";
const NAME_PARTS: &str = "Name the files or subfolders that should go.";
const ASK: &str = "Ask the user to run it.";
const ROOT: &str = "delete {} and everything in it";
const PROJECT: &str = "delete the whole project in {}";
const OUTSIDE: &str = "delete files in {}, outside the project";

rules! {
    ROOT_OR_HOME "rm.recursive-force-root-or-home" Always: ROOT, "Check the path, and name only what you mean.",
        blocks "rm -rf ~", allows "rm -rf ~/.cache/pip";
    WHOLE_PROJECT "rm.recursive-force-cwd-self" Standard: PROJECT, NAME_PARTS,
        blocks "rm -rf ./*", allows "rm -rf build/*";
    OUTSIDE_PROJECT "rm.recursive-force-outside-cwd" Standard: OUTSIDE, NARROW,
        blocks "rm -rf ../other-project", allows "rm -rf ../other-project/node_modules";
    NO_PROJECT "rm.recursive-force-home-cwd" Standard: "delete files in {}, and this session has no project folder",
        "Delete single files by name, or ask the user to run it.",
        blocks "rm -rf Documents", allows "rm Documents/notes.md";
    EMPTY_VARIABLE "rm.unset-variable" Standard: "delete {}",
        "Assign the variable in the same command, and guard it as in \"${NAME:?}\".",
        blocks "rm -rf \"$OUT\"/*", allows "rm -rf \"${OUT:?}\"/*";
    UNKNOWN_TARGET "rm.recursive-force-dynamic-target" Strict: "delete a path that cannot be worked out",
        "Spell the path out.",
        blocks "rm -rf \"$(./where)\"", allows "d=$(mktemp -d); rm -rf \"$d\"";
    FILE_OUTSIDE "rm.file-outside-project" Strict: "delete {}, outside the project", ASK,
        blocks "rm ~/Documents/notes.md", allows "rm src/util.py";
    IN_PROJECT "rm.recursive-force-paranoid" ParanoidDeletes: "delete the folder {}", "Delete files by name.",
        blocks "rm -rf docs", allows "rm docs/guide.md";
    FIND "find.delete" Standard: "delete what it finds in {}",
        "Start from a folder inside the project, or narrow it with -name.",
        blocks "find ~/Documents -type f -delete", allows "find . -name '*.pyc' -delete";
    FIND_EXEC "find.exec-rm-recursive-force" Standard: "delete what it finds in {}",
        "Start from a folder inside the project, or narrow it with -name.",
        blocks "find ~/Documents -exec rm -rf {} +", allows "find . -name __pycache__ -exec rm -rf {} +";
    XARGS "xargs.rm-recursive-force-dynamic" Standard: "delete what it is fed from {}", NARROW,
        blocks "ls | xargs rm -rf", allows "ls -d dist/* | xargs rm -rf";
    PARALLEL "parallel.rm-recursive-force-dynamic" Standard: "delete what it is fed from {}", NARROW,
        blocks "parallel rm -rf ::: dist ~/Documents", allows "parallel rm -rf ::: dist build";
    POWERSHELL_ROOT "powershell.remove-item-recursive-force-root-or-home" Always: ROOT,
        "Check the path, and name only what you mean.",
        blocks "Remove-Item $HOME -Recurse -Force", allows "Remove-Item $HOME -Recurse -WhatIf";
    POWERSHELL_PROJECT "powershell.remove-item-recursive-force-cwd-self" Standard: PROJECT, NAME_PARTS,
        blocks "Remove-Item * -Recurse -Force", allows "Remove-Item dist -Recurse -Force";
    POWERSHELL_OUTSIDE "powershell.remove-item-recursive-force-outside-cwd" Standard: OUTSIDE, NARROW,
        blocks "Remove-Item ~/Documents -Recurse", allows "Remove-Item $env:TEMP/out -Recurse";
    CMD "cmd.recursive-delete" Standard: "delete files in {}", NARROW,
        blocks "cmd /c \"rd /s /q %USERPROFILE%\\Documents\"", allows "cmd /c \"rd /s /q dist\"";
    PERMISSIONS "fs.recursive-permissions" Standard: "change the owner or mode of everything in {}",
        "Name the one folder that needs it.",
        blocks "chmod -R 777 /", allows "chmod -R u+w node_modules";
    STARTUP_FILE "fs.startup-file" Standard: "lose the content of {}, a shell start-up file",
        "Append with >>, or edit only the lines that should change.",
        blocks "echo 'alias k=kubectl' > ~/.bashrc", allows "echo 'alias k=kubectl' >> ~/.bashrc";
    SECRET_FILE "fs.secret-file" Standard: "lose the content of {}, which holds secrets that git does not have",
        "Append with >>, or change one line with sed -i.",
        blocks "cp .env.example .env", allows "cp -n .env.example .env";
    SYSTEM_FILE "fs.system-file" Standard: "lose {}, which belongs to the system",
        "Append with >> or tee -a, or ask the user to run it.",
        blocks "echo 127.0.0.1 | sudo tee /etc/hosts", allows "echo 127.0.0.1 | sudo tee -a /etc/hosts";
    SHRED "shred.target" Standard: "destroy {} beyond recovery", "Use rm.",
        blocks "shred -u src/app.py", allows "shred --help";
    DEVICE "redirect.block-device" Standard: "overwrite the disk {}", ASK,
        blocks "cat image.img > /dev/sda", allows "cat image.img > /dev/null";
    DD "dd.device-write" Standard: "overwrite the disk {}", ASK,
        blocks "dd if=/dev/zero of=/dev/sda", allows "dd if=/dev/zero of=disk.img bs=1M count=8";
    MKFS "mkfs.device" Standard: "format the disk {}", ASK,
        blocks "mkfs.ext4 /dev/sdb1", allows "mkfs.ext4 disk.img";
    DISK_ERASE "disk.erase" Standard: "erase or repartition the disk {}", ASK,
        blocks "wipefs -a /dev/sdb", allows "wipefs /dev/sdb";
    RESCUE "rescue.failed" Standard: "lose files that git does not have and that could not be saved first: {}",
        "Move them aside with mv in a call of its own, or remove only what is meant. The user can switch this rule off in the policy.",
        blocks "", allows "";
}
