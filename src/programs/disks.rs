//! Tools that format, erase or repartition a disk.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::rules::files::{DISK_ERASE, MKFS};

pub const PROGRAMS: Table = &[
    ("mkfs mke2fs mkswap mkdosfs mkntfs newfs newfs_msdos newfs_apfs newfs_hfs", format),
    ("wipefs", |analysis, call| erase(analysis, call, "-a|--all|-o|--offset !-n|--no-act")),
    ("blkdiscard pvcreate", |analysis, call| erase(analysis, call, "!-t|--test")),
    ("zpool", |analysis, call| erase(analysis, call, "create|labelclear !-n")),
    ("sgdisk", |analysis, call| erase(analysis, call, "-Z|-z|-o|-d|--zap|--zap-all|--clear|--delete !-P|--pretend")),
    ("sfdisk fdisk gdisk", |analysis, call| {
        // What is piped in is a new table, or answers to its questions.
        erase(analysis, call, if analysis.has_input() { "!-l|-d|-n|--list|--dump|--no-act" } else { "--delete" })
    }),
    ("parted", |analysis, call| erase(analysis, call, "... mklabel|mktable|rm")),
    ("cryptsetup", |analysis, call| erase(analysis, call, "luksformat|erase|lukserase")),
    ("badblocks", |analysis, call| erase(analysis, call, "-w")),
    ("hdparm", |analysis, call| erase(analysis, call, "--security-erase|--security-erase-enhanced")),
    ("nvme", |analysis, call| erase(analysis, call, "format|sanitize|delete-ns")),
    ("mdadm", |analysis, call| erase(analysis, call, "--zero-superblock|--create|-C")),
    ("diskutil", diskutil),
];

const DISKUTIL_USES: &str =
    "... erasedisk|erasevolume|zerodisk|randomdisk|secureerase|partitiondisk|reformat|deletevolume|deletecontainer";

fn format(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-t -L -b");
    let is_dry_run = options.has("-n") && options.operands.len() == 1;
    if !is_dry_run && !options.asks_for_help() {
        options.operands.iter().for_each(|device| analysis.erase_disk(device, MKFS));
    }
}

fn erase(analysis: &mut Analysis, call: &Call, uses: &str) {
    let options = call.options("");
    if options.find(uses).is_some() && !options.asks_for_help() {
        options.operands.iter().for_each(|device| analysis.erase_disk(device, DISK_ERASE));
    }
}

/// It names disks and volumes in many ways, and all of them are real.
fn diskutil(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    if let Some([.., disk]) = options.subcommand(DISKUTIL_USES).filter(|_| !options.asks_for_help()) {
        analysis.breach(DISK_ERASE, disk.sketch());
    }
}
