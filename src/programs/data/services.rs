//! What holds data on the machine itself: container volumes, logical volumes, pools, backups, keys and the crontab.

use super::tool::tools;
use crate::analysis::Analysis;
use crate::programs::{Call, Table, read_operands};
use crate::rules::data::CRONTAB;

pub const PROGRAMS: Table = &[("crontab", crontab)];

const ENGINE_VALUED: &str = "-H -c -l -p -t --context --host --file --project-name --profile --env-file --filter";
const REMOVES_VOLUMES: &str = "volume rm|remove|prune, system prune --volumes, system reset, machine rm|reset,
    compose down|rm -v|--volumes|--volume, rm -v|--volumes, container rm|remove -v|--volumes";

pub const TOOLS: Table = tools! {
    "docker nerdctl finch" DOCKER valued: ENGINE_VALUED => REMOVES_VOLUMES;
    "podman" PODMAN valued: ENGINE_VALUED => REMOVES_VOLUMES;
    "docker-compose sail" DOCKER valued: ENGINE_VALUED => "down|rm -v|--volumes|--volume";
    "ddev lando" DOCKER => "delete|destroy !images, stop --remove-data|-R";
    // Projects look for either spelling of Compose at run time, and nothing else takes these words.
    "\0" DOCKER valued: "-f -p" => "down -v|--volumes";
    "podman-compose" PODMAN valued: ENGINE_VALUED => "down -v|--volumes";
    "lvremove vgremove pvremove" LVM previews: "-t --test" => "*";
    "lvreduce" LVM valued: "-L -l", previews: "-t --test" => "* !-r|--resizefs";
    "lvm" LVM previews: "-t --test" => "lvremove|vgremove|pvremove";
    "zfs zpool" ZFS previews: "-n" => "destroy|rollback|labelclear";
    "btrfs" BTRFS => "su* d*";
    "virsh" VIRTUAL_MACHINE => "vol-delete|vol-wipe|pool-delete, undefine --remove-all-storage|--storage";
    "vboxmanage" VIRTUAL_MACHINE => "unregistervm|closemedium --delete|--delete-all";
    "borg" BACKUPS previews: "-n" => "repo-delete|rdelete, delete * $ !~:: !-a|--glob-archives|--first|--last|--cache-only";
    "restic" BACKUPS previews: "-n" => "forget --unsafe-allow-remove-all";
    "tmutil" BACKUPS => "delete";
    "limactl" VIRTUAL_MACHINE => "delete|remove|rm|factory-reset, disk delete|remove|rm";
    "multipass" VIRTUAL_MACHINE => "purge, delete -p|--purge";
    // A keyring in a folder of its own is one that a build or a test has made.
    "gpg gpg2" KEY_STORE => "--delete-secret-key|--delete-secret-keys !--homedir,
        --delete-secret-and-public-key|--delete-secret-and-public-keys !--homedir";
    "security" KEY_STORE => "delete-keychain ~login.keychain";
    "pass gopass" KEY_STORE => "rm|remove|delete -r|--recursive";
    "colima" DOCKER => "delete";
    "wsl" VIRTUAL_MACHINE => "--unregister";
};

/// A new table replaces the old one whole. One that is built on `crontab -l` has unknown lines.
fn crontab(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-u");
    if options.only_shows() || options.has("-l -e -T -n -V") {
        return;
    }
    let is_piped = analysis.has_input() && matches!(options.word(0), "" | "-");
    let table = read_operands(analysis, &options.operands);
    let is_lost = analysis.text(&table).known().is_some_and(|text| match text.trim() {
        "" => is_piped || !options.operands.is_empty(),
        _ => is_piped && table.sources.is_empty(),
    });
    if options.has("-r") || is_lost {
        analysis.breach(CRONTAB, "");
    }
}
