//! Tools that format, erase or repartition a disk.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::rules::files::{DISK_ERASE, MKFS};
use crate::text::listed;
use crate::value::Value;

pub const PROGRAMS: Table = &[
    ("mkfs mke2fs mkswap mkdosfs mkntfs newfs newfs_msdos newfs_apfs newfs_hfs", format),
    (
        "wipefs blkdiscard sgdisk sfdisk fdisk gdisk parted cryptsetup badblocks hdparm nvme mdadm diskutil pvcreate zpool",
        erase,
    ),
];

fn format(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-t -L -b");
    let is_dry_run = options.has("-n") && options.operands.len() == 1;
    if !is_dry_run && !options.asks_for_help() {
        options.operands.iter().for_each(|device| analysis.erase_disk(device, MKFS));
    }
}

fn erase(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    let says = |verbs| options.operands.iter().any(|word| listed(verbs, &word.sketch().to_lowercase()));
    let erases = match call.name {
        "wipefs" => options.has("-a --all -o --offset") && !options.has("-n --no-act"),
        "blkdiscard" => true,
        "pvcreate" => !options.has("-t --test"),
        "zpool" => says("create labelclear") && !options.has("-n"),
        "sgdisk" => options.has("-Z -z -o -d --zap --zap-all --clear --delete") && !options.has("-P --pretend"),
        "sfdisk" | "fdisk" | "gdisk" => {
            options.has("--delete") || analysis.has_input() && !options.has("-l -d -n --list --dump --no-act")
        }
        "parted" => says("mklabel mktable rm"),
        "cryptsetup" => says("luksformat erase lukserase"),
        "badblocks" => options.has("-w"),
        "hdparm" => options.has("--security-erase --security-erase-enhanced"),
        "nvme" => says("format sanitize delete-ns"),
        "mdadm" => options.has("--zero-superblock --create -C"),
        _ => says(
            "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletevolume deletecontainer",
        ),
    };
    let mut devices = options.operands.iter().filter(|_| erases && !options.asks_for_help());
    match call.name {
        // It names disks and volumes in many ways, and all of them are real.
        "diskutil" => {
            devices.next_back().map(Value::sketch).into_iter().for_each(|disk| analysis.breach(DISK_ERASE, disk))
        }
        _ => devices.for_each(|device| analysis.erase_disk(device, DISK_ERASE)),
    }
}
