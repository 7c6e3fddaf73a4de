//! What a path is on any machine, by its spelling alone.

use super::lies_in;
use crate::path;
use crate::text::listed;

/// Folders that hold the operating system's own files.
const SYSTEM: &str = "/bin /boot /etc /lib /lib32 /lib64 /sbin /usr /system /private/etc /c/windows /var/lib/dpkg";
/// Other folders that no project owns, though one may lie inside them.
const SHARED: &str = "/var /var/lib /var/log /var/www /opt /srv /mnt /media /dev /proc /sys /run /snap /nix /usr/local
    /usr/local/bin /usr/local/lib /usr/src /applications /library /volumes /private /private/var /c/programdata";
const DATABASES: &str =
    "/var/lib/postgresql /var/lib/pgsql /var/lib/mysql /var/lib/mongodb /var/lib/mongo /var/lib/redis
    /var/lib/clickhouse /var/lib/cassandra /var/lib/elasticsearch /var/lib/docker/volumes /var/lib/etcd /data/db
    /usr/share/elasticsearch/data /bitnami";
const DISK_PREFIXES: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd zd root vg";

/// The path without a leading `/mnt` or `/cygdrive` before a drive letter.
fn without_mount(file: &str) -> &str {
    let drive = ["/mnt", "/cygdrive"].iter().find_map(|mount| file.strip_prefix(mount));
    drive.filter(|rest| matches!(rest.as_bytes(), [b'/', _] | [b'/', _, b'/', ..])).unwrap_or(file)
}

/// The part of a path below the folder that holds everybody's homes.
fn in_homes(file: &str) -> Option<&str> {
    let file = without_mount(file);
    ["/home", "/users", "/c/users"].iter().find_map(|homes| {
        let (head, rest) = file.split_at_checked(homes.len())?;
        (head.eq_ignore_ascii_case(homes) && (rest.is_empty() || rest.starts_with('/')))
            .then(|| rest.trim_start_matches('/'))
    })
}

pub(super) fn in_any_home(file: &str) -> Option<&str> {
    let in_users = in_homes(file).filter(|user| !user.is_empty());
    path::below(file, "/root").or(in_users.map(|user| user.split_once('/').map_or("", |(_, rest)| rest)))
}

/// Whether a path is `/`, a drive or a home folder on any machine.
pub fn is_root_or_any_home(file: &str) -> bool {
    matches!(without_mount(file).as_bytes(), [b'/'] | [b'/', b'a'..=b'z'])
        || in_homes(file) == Some("")
        || in_any_home(file) == Some("")
}

pub fn is_system_file(file: &str) -> bool {
    let file = without_mount(file).to_lowercase();
    lies_in(SYSTEM, &file)
        && !lies_in("/usr/local /usr/src /c/windows/temp /var/lib/dpkg/lock /var/lib/dpkg/lock-frontend", &file)
}

/// Whether a folder belongs to the operating system, on any machine.
pub fn is_system_folder(folder: &str) -> bool {
    let lower = without_mount(folder).to_lowercase();
    listed(SHARED, &lower) || lower.starts_with("/c/program files") || is_system_file(folder)
}

/// Whether losing a folder would wreck a machine, whichever machine that is.
pub fn is_vital_anywhere(folder: &str) -> bool {
    let is_near_root = folder.matches('/').count() <= 2;
    is_root_or_any_home(folder)
        || listed(SHARED, folder)
        || folder == "/var/lib/docker"
        || is_near_root && is_system_file(folder)
}

/// Whether a database server keeps its data in or above a folder.
pub fn is_database_folder(folder: &str) -> bool {
    DATABASES.split_whitespace().any(|root| path::within(folder, root)) && !listed("tmp log logs", path::name(folder))
}

/// Whether a file is one that every machine has and needs.
pub fn is_vital_file(file: &str) -> bool {
    lies_in("/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /etc/ssh/sshd_config /boot", file)
}

pub fn is_disk(file: &str) -> bool {
    let device = file.strip_prefix("/dev/").unwrap_or_default();
    DISK_PREFIXES.split(' ').any(|prefix| device.starts_with(prefix)) || file.to_lowercase().contains("/physicaldrive")
}
