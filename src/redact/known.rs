//! What gives a secret away: its shape, its name, or where a known program takes it.

use crate::places::secrets::names_a_secret;
use crate::text::listed;

/// How well-known tokens start, and how long the shortest is.
const TOKEN_SHAPES: [(&str, usize); 3] = [
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- xoxb- xoxp- xoxa- xoxs- xoxr- xapp- whsec_", 16),
    ("sk- sk_live_ sk_test_ rk_live_ rk_test_ AKIA ASIA AGE-SECRET-KEY- GOCSPX- shpat_ dop_v1_ lin_api_ sbp_", 20),
    ("eyJ AIza ya29. npm_ hf_ pypi-AgE SG. hvs. dckr_pat_ gsk_ xai- pplx- r8_ dapi nfp_ ntn_ cog_", 32),
];
/// Names that stand for a secret in a command, beside those of [`names_a_secret`].
const SECRET_NAMES: &str = "pass pw passin passout storepass keypass requirepass sshpass creds sig signature jwt
    secret-string secret-value secretaccesskey secretkey privatekey accesskey accountkey sharedaccesskey oauth2-bearer
    authkey psk srcstorepass deststorepass srckeypass destkeypass bindpw";
/// Headers whose value is secret up to the end of the line.
pub const SECRET_HEADERS: &str = "authorization proxy-authorization cookie set-cookie";
/// Programs, with the options and words that a secret follows. A `?` marks a value that is always attached,
/// and a `!` one that never is.
const SECRET_OPTIONS: [(&str, &str); 17] = [
    (
        "mysql mysqldump mysqlimport mysqlcheck mysqlshow mysqlpump mysqlslap mysqlbinlog mysqlsh mariadb mariadb-dump
        mariadb-check 7z 7za 7zz rar unrar",
        "-p?",
    ),
    ("mysqladmin mariadb-admin", "-p? password"),
    (
        "sshpass login twine mongo mongosh mongodump mongorestore mongoimport mongoexport mongostat mongotop cqlsh
        cypher-shell beeline useradd usermod xfreerdp rdesktop evil-winrm create-keychain unlock-keychain
        psexec ncftp ncftpget ncftpput couchbase-cli",
        "-p",
    ),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", "-a requirepass"),
    ("sqlcmd osql bcp zip unzip mosquitto_pub mosquitto_sub ipmitool security", "-P"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password add-internet-password", "-w"),
    ("ldappasswd slappasswd", "-w -s -a"),
    ("snmpget snmpset snmpwalk snmpbulkwalk", "-c -A -X"),
    ("nuget set-key-partition-list", "-k!"),
    ("nmcli", "password wifi-sec.psk"),
    ("doctl", "-t"),
    ("smbclient rpcclient lftp", "-U -u --user"),
    ("openssl", "-k! -K!"),
    ("ssh scp sftp rsync", ""),
    ("ssh-keygen", "-N -P"),
    ("secret", "-b --body --value"),
    ("curl http https xh", "-u -U -a -b --user --proxy-user --auth --cookie"),
];
/// Commands whose remaining operands are secret. An option may stand anywhere, and `_` is an operand that is no secret.
const USAGES: &str = "htpasswd -b _ _ ; htpasswd -b -n _ ; mosquitto_passwd -b _ _ ; openssl passwd ; mkpasswd ;
    wpa_passphrase _ ; net user _ ; dscl -passwd _ _ ; networksetup -setairportnetwork _ _ ; ConvertTo-SecureString ;
    redis-cli AUTH ; redis-cli auth ; valkey-cli AUTH ; valkey-cli auth ; keydb-cli AUTH ; keydb-cli auth ;
    rabbitmqctl add_user _ ; rabbitmqctl change_password _ ; rabbitmqctl authenticate_user _ ; mc alias set _ _ ;
    samba-tool user create _ ; samba-tool user add _ ; ejabberdctl register _ _ ; prosodyctl register _ _ ;
    set-initial-password ; reset-admin-password ; add-authtoken ; ngrok authtoken ; nuget setapikey ; rclone obscure ;
    vault login ; vault operator unseal ; cargo login ; wandb login ; cf auth _ ; pulumi --secret config set _ ;
    user-secrets set _";
/// Oracle's clients, which take `user/password@service`.
pub const ORACLE_CLIENTS: &str = "sqlplus sqlldr expdp impdp rman";
const READS_A_SECRET: &str = "--password-stdin --with-token --passphrase-fd --token-stdin chpasswd passwd smbpasswd
    htpasswd mkpasswd vncpasswd kinit cryptsetup login secret secrets";

pub fn is_secret_name(word: &str) -> bool {
    let name = word.trim_start_matches('-').rsplit('.').next().unwrap_or(word);
    // A number or an environment may follow the telling word, as in `API_KEY_2` or `DB_PASSWORD_PROD`.
    let stem = name.rsplit_once('_').filter(|(_, last)| !listed("FILE PATH URL NAME file path url name", last));
    names_a_secret(name)
        || stem.is_some_and(|(stem, _)| names_a_secret(stem))
        || listed(SECRET_NAMES, &name.to_ascii_lowercase())
        || name == "KEY"
}

pub fn is_token(word: &str) -> bool {
    let has_shape = |(starts, shortest): &(&str, usize)| {
        word.len() >= *shortest && starts.split(' ').any(|start| word.starts_with(start))
    };
    TOKEN_SHAPES.iter().any(has_shape) && word.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
}

/// The options and words that a secret follows, if `program` is a known one.
pub fn secret_options(program: &str) -> Option<&'static str> {
    SECRET_OPTIONS.iter().find(|(programs, _)| listed(programs, program)).map(|(_, options)| *options)
}

/// Each way in which `program` takes a secret by position, without the program's own name.
pub fn usages(program: &str) -> impl Iterator<Item = impl Iterator<Item = &'static str>> {
    let usages = if listed(USAGES, program) { USAGES } else { "" };
    let usages = usages.split_terminator(';').map(str::split_ascii_whitespace);
    usages.filter_map(move |mut usage| (usage.next()? == program).then_some(usage))
}

/// Whether a command, or one word of it, shows that it reads a secret from its input.
pub fn reads_a_secret(command: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || ";|&<\"'".contains(c));
    command.contains("sudo -S") || words.any(|word| listed(READS_A_SECRET, crate::path::name(word)))
}
