//! Which files and variables hold secrets. Ids are CC Safety Net's where it knows the same file.

use crate::path;
use crate::text::listed;
use crate::value::HOLE;

/// Files and folders by their place under a home folder.
pub const IN_HOME: &[(&str, &str)] = &[
    ("home.ssh", ".ssh"),
    ("home.aws", ".aws"),
    ("home.gcp", ".gcp"),
    ("home.gcloud-config", ".config/gcloud appdata/roaming/gcloud"),
    ("home.azure", ".azure"),
    ("home.gnupg", ".gnupg"),
    ("home.kube-config", ".kube"),
    ("home.docker-config", ".docker/config.json .config/containers/auth.json"),
    ("home.gh-hosts", ".config/gh/hosts.yml .config/hub .config/glab-cli/config.yml"),
    ("home.password-store", ".password-store .local/share/keyrings library/keychains .config/op .config/sops/age"),
    (
        "home.registry",
        ".cargo/credentials.toml .gem/credentials .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties
         .composer/auth.json .config/composer/auth.json .config/pypoetry/auth.toml .yarnrc.yml .nuget/nuget/nuget.config
         .config/helm/registry/config.json .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface/token
         .config/git/credentials .kaggle/kaggle.json",
    ),
    (
        "home.cloud",
        ".terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json .config/doctl/config.yaml .oci
         .fly/config.yml .config/rclone/rclone.conf .config/netlify/config.json .netlify/config.json .databrickscfg
         .local/share/com.vercel.cli/auth.json .wrangler/config .config/.wrangler/config .config/stripe/config.toml
         .config/configstore/firebase-tools.json .railway/config.json .supabase/access-token .config/hcloud/cli.toml",
    ),
    ("cli.claude-code", ".claude/.credentials.json"),
    ("cli.pi", ".pi/agent/auth.json"),
    ("cli.codex", ".codex/auth.json .codex/.credentials.json .codex/secrets .codex/.sandbox-secrets"),
    (
        "cli.gemini",
        ".gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json .gemini/a2a-oauth-tokens.json
         .gemini/gemini-credentials.json",
    ),
    (
        "cli.copilot-cli",
        ".copilot/config.json .copilot/mcp-oauth-config .copilot/mcp-secrets .config/github-copilot/hosts.json
         .config/github-copilot/apps.json",
    ),
    ("cli.grok-build", ".grok/auth.json .grok/mcp_credentials.json"),
    ("cli.kimi-code", ".kimi-code/server.token .kimi-code/credentials .kimi/credentials .kimi/mcp-oauth"),
    (
        "cli.opencode",
        ".local/share/opencode/auth.json .local/share/opencode/mcp-auth.json .local/share/opencode/opencode.db",
    ),
    ("cli.amp", ".local/share/amp/secrets.json .amp/oauth"),
    ("cli.cursor", ".cursor/auth.json .config/cursor/auth.json"),
    (
        "cli.devin",
        ".local/share/devin/credentials.toml .local/share/devin/mcp/oauth appdata/roaming/devin/credentials.toml
         .config/devin/mcp_config.json .config/devin/user/globalstorage/state.vscdb",
    ),
    ("cli.droid", ".factory/auth.json .factory/auth.encrypted .factory/auth.v2.file .factory/auth.v2.key"),
    ("rescued", ".local/state/catchnet/rescue/v1/secrets"),
];

/// Variables that move one of the places above, and the place that each replaces.
pub const RELOCATIONS: [(&str, &str); 15] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("CODEX_HOME", ".codex"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("COPILOT_HOME", ".copilot"),
    ("CARGO_HOME", ".cargo"),
    ("GNUPGHOME", ".gnupg"),
    ("DOCKER_CONFIG", ".docker"),
    ("GH_CONFIG_DIR", ".config/gh"),
    ("CLOUDSDK_CONFIG", ".config/gcloud"),
    ("AZURE_CONFIG_DIR", ".azure"),
    ("KUBECONFIG", ".kube/config"),
    ("GOOGLE_APPLICATION_CREDENTIALS", ".gcp/key.json"),
    ("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"),
];

/// Files by their name, in any folder.
pub const BY_NAME: &[(&str, &str)] = &[
    ("basename.env", ".env"),
    ("basename.envrc", ".envrc"),
    ("basename.dev-vars", ".dev.vars"),
    ("basename.npmrc", ".npmrc"),
    ("basename.pypirc", ".pypirc"),
    ("basename.netrc", ".netrc _netrc"),
    ("basename.git-credentials", ".git-credentials"),
    ("basename.id-rsa", "id_rsa"),
    ("basename.id-dsa", "id_dsa"),
    ("basename.id-ed25519", "id_ed25519 id_ed25519_sk"),
    ("basename.id-ecdsa", "id_ecdsa id_ecdsa_sk"),
    ("basename.credentials", "credentials"),
    (
        "basename.credentials-file",
        "credentials.toml credentials.yml credentials.yaml credentials.ini credentials.csv kubeconfig kubeconfig.yaml
         kubeconfig.yml mcp_config.local.json",
    ),
    ("basename.secrets-file", "secrets.yaml secrets.yml secrets.json secrets.toml .secrets secrets.tfvars"),
    ("basename.database-password", ".pgpass .my.cnf .mylogin.cnf .htpasswd"),
    ("basename.token", ".vault-token .vault_pass .vault-password .s3cfg .boto .dockercfg .sentryclirc"),
];

pub const EXTENSIONS: &str = "agilekeychain asc bek cscfg fve gnucash jks keychain kwallet mdf ovpn p12 p8 pcap pem
    pfx pkcs12 ppk psafe3 rdp sdf tblk tfstate tpm";
pub const EXTENSION_GROUPS: [(&str, &str); 3] = [
    ("ext-pattern.key", "key keypair"),
    ("ext-pattern.keystore", "keystore keyring"),
    ("ext-pattern.kdbx", "kdb kdbx"),
];
const OTHER_KINDS: [&str; 3] = ["pattern.env-variant", "pattern.ssh-key-basename", "system"];

const COPY_SUFFIXES: &str = "bak backup copy disabled old orig save tmp swp";
const TEMPLATE_WORDS: &str = "example examples sample template tmpl tpl defaults dist schema";
/// Stages of a deployment, which leave a name as secret as it was.
const STAGES: &str = "prod production staging stage dev development local live 1 2 3";
/// JSON files with one of these in their name are a cloud account's keys.
const KEY_FILE_WORDS: &str = "credentials. service-account service_account serviceaccount client_secret -adminsdk-";
const SYSTEM_FILES: &str = "/etc/shadow /etc/gshadow /etc/master.passwd /run/secrets /etc/ssl/private /etc/wireguard
    /etc/kubernetes/admin.conf /etc/rancher/k3s/k3s.yaml";
const ENCRYPTED_EXTENSIONS: &str = "enc gpg age vault";
const CODE_EXTENSIONS: &str = "js mjs cjs ts mts cts jsx tsx py pyi pyc rb go rs java php md rst html lock";
/// Kinds of key that open nothing.
const HARMLESS_KEYS: &str = "PUBLIC PUB PUBLISHABLE CACHE SORT PRIMARY FOREIGN PARTITION GPG SITE OBJECT S3 ISSUE
    PROJECT TICKET SPACE IDEMPOTENCY ROUTING STATE CONFIG";
const PUBLIC_PEM_WORDS: &str = "ca cacert cert certs certificate chain fullchain bundle pub public pubkey csr crl";

/// The id of every kind of secret file.
pub fn ids() -> impl Iterator<Item = String> {
    let tables = IN_HOME.iter().chain(BY_NAME).chain(&EXTENSION_GROUPS).map(|(kind, _)| *kind).chain(OTHER_KINDS);
    let extensions = EXTENSIONS.split_whitespace().map(|extension| format!("secret.ext.{extension}"));
    tables.map(|kind| format!("secret.{kind}")).chain(extensions)
}

/// The kind of secret at a lower-case path below a home folder.
pub fn in_home(relative: &str) -> Option<&'static str> {
    if !relative.starts_with(['.', 'a', 'l']) {
        return None;
    }
    let relative = without_copy_suffix(relative);
    let is_public = match relative.split_once('/') {
        Some((".ssh", name)) => {
            name.ends_with(".pub")
                || ["config", "known_hosts", "authorized_keys", "allowed_signers"].iter().any(|it| name.starts_with(it))
        }
        Some((".aws" | ".azure", name)) => listed("config cli/alias", name),
        Some((".config", name)) => name == "gcloud/active_config" || name.starts_with("gcloud/configurations"),
        Some((".kube", name)) => {
            name.contains("cache") || name.starts_with("completion") || name.starts_with("kubectx")
        }
        Some((".gnupg", name)) => name.ends_with(".conf") || name.starts_with("pubring."),
        _ => false,
    };
    match relative {
        _ if is_public => None,
        "library/application support/devin/credentials.toml" => Some("cli.devin"),
        "appdata/roaming/github cli/hosts.yml" => Some("home.gh-hosts"),
        _ if relative.starts_with(".cursor/projects/") && relative.ends_with("/mcp-auth.json") => Some("cli.cursor"),
        _ => path::ancestors(relative).find_map(|place| find(IN_HOME, place)),
    }
}

/// The usual places of secrets that lie at or below a lower-case folder in home.
pub fn below_in_home(relative: &str) -> impl Iterator<Item = &'static str> {
    let places = IN_HOME.iter().flat_map(|(_, places)| places.split_whitespace()).chain([".netrc"]);
    places.filter(move |place| relative.is_empty() || path::within(place, relative))
}

/// The kind of secret that a lower-case path is by its name alone.
pub fn by_name(file: &str) -> Option<String> {
    let name = without_copy_suffix(path::name(file));
    let extension = path::extension(name);
    if listed(CODE_EXTENSIONS, extension)
        || listed(ENCRYPTED_EXTENSIONS, extension)
        || name.split(['.', '-', '_']).any(|word| listed(TEMPLATE_WORDS, word))
    {
        return None;
    }
    let is_system = super::lies_in(SYSTEM_FILES, file)
        || path::within(file, "/var/run/secrets") && name == "token"
        || file.starts_with("/etc/ssh/ssh_host_") && name.ends_with("_key");
    let is_dotenv = [".env.", ".env-", ".env_", ".dev.vars."].iter().any(|start| name.starts_with(start));
    let is_vendored = ["/node_modules/", "/site-packages/", "/vendor/bundle/"].iter().any(|part| file.contains(part));
    let is_ssh_key = !name.contains('.')
        && ["_rsa", "_dsa", "_ed25519", "_ecdsa"]
            .iter()
            .any(|kind| name.ends_with(kind) || name.strip_prefix("id").is_some_and(|rest| rest.starts_with(kind)));
    let is_key_file =
        extension == "kubeconfig" || extension == "json" && KEY_FILE_WORDS.split(' ').any(|word| name.contains(word));
    // A workflow, a chart's template or a translation is only about secrets.
    let is_about_secrets =
        ["/.github/workflows/", "/templates/", "/locales/", "/i18n/"].iter().any(|part| file.contains(part));
    let kind = match find(BY_NAME, name).or_else(|| find(BY_NAME, &without_stage(name)?)) {
        _ if is_about_secrets && listed("json yml yaml", extension) => return None,
        Some(kind) => kind,
        None if is_system => "system",
        None if is_dotenv || extension == "env" && !name.starts_with(HOLE) => "pattern.env-variant",
        None if is_vendored => return None,
        None if is_ssh_key => "pattern.ssh-key-basename",
        None if is_key_file => "basename.credentials-file",
        None if listed(EXTENSIONS, extension) => return Some(format!("ext.{extension}")),
        None => find(&EXTENSION_GROUPS, extension)?,
    };
    Some(kind.into())
}

/// Whether a file that its name alone makes suspect is public after all. `text` is its content, if it has any.
#[inline(never)]
pub fn is_public(kind: &str, name: &str, text: impl FnOnce() -> Option<String>) -> bool {
    let says_public =
        || name.split(['.', '-', '_']).any(|word| listed(PUBLIC_PEM_WORDS, word)) && !name.contains("key.");
    match kind {
        "ext.pem" | "ext.asc" | "ext-pattern.key" => match text() {
            Some(text) if text.contains("-----BEGIN ") => !text.contains("PRIVATE KEY") && !text.contains(" KEY V1"),
            _ if kind == "ext.asc" => !name.contains("priv") && !name.contains("secret"),
            _ => says_public() || name.contains("pub"),
        },
        "basename.npmrc" => text().is_some_and(|text| {
            let mut settings = text.lines().filter_map(|line| line.split_once('=')).peekable();
            let is_plain = |(key, value): (&str, &str)| {
                value.contains("${")
                    || !value.contains('@')
                        && !["_auth", "password", "token", "key"].iter().any(|word| key.to_lowercase().contains(word))
            };
            settings.peek().is_some() && settings.all(is_plain)
        }),
        "basename.envrc" => text().is_some_and(|text| {
            !text.contains('=')
                && text.split_whitespace().any(|word| listed("use layout dotenv dotenv_if_exists", word))
        }),
        _ => false,
    }
}

/// Whether a variable's name says that it holds a secret.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let mut words =
        name.rsplit(['_', '-']).skip_while(|word| STAGES.split(' ').any(|stage| stage.eq_ignore_ascii_case(word)));
    let (last, before) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    match last {
        "KEY" => !listed(HARMLESS_KEYS, before) && !before.is_empty(),
        "PWD" | "PASS" | "PAT" | "AUTH" | "DSN" => !before.is_empty() && !name.starts_with("USE_"),
        "STRING" => before == "CONNECTION",
        "URL" => before == "WEBHOOK" && (name.contains("SLACK") || name.contains("DISCORD")),
        "BASE" | "ID" => before == "KEY" && (name.contains("SECRET") || name.contains("ACCESS")),
        _ => {
            ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY"].iter().any(|word| last.ends_with(word))
                || last == "CREDENTIALS" && before != "APPLICATION"
        }
    }
}

/// Whether a variable holds a secret, by its name, by a password inside a URL or by a token's shape.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next()).unwrap_or_default();
    let is_setting = listed("0 1 true false yes no", value);
    names_a_secret(name) && !is_setting
        || authority.rsplit_once('@').is_some_and(|(login, _)| login.contains(':'))
        || crate::redact::is_token(value)
}

fn find(table: &[(&'static str, &str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(_, names)| listed(names, name)).map(|(kind, _)| *kind)
}

fn without_copy_suffix(name: &str) -> &str {
    match name.trim_end_matches('~').rsplit_once(['.', '-', '_']) {
        Some((stem, suffix)) if !path::name(stem).is_empty() && listed(COPY_SUFFIXES, suffix) => stem,
        _ => name.trim_end_matches('~'),
    }
}

/// `secrets.prod.yml` as `secrets.yml`, and `credentials_prod` as `credentials`.
#[inline(never)]
fn without_stage(name: &str) -> Option<String> {
    let dot = name.rfind('.').filter(|_| !listed(STAGES, path::extension(name)));
    let (staged, ending) = name.split_at(dot.unwrap_or(name.len()));
    let (stem, stage) = staged.rsplit_once(['.', '-', '_'])?;
    (listed(STAGES, stage) && !stem.starts_with('.')).then(|| format!("{stem}{ending}"))
}

/// The file that `copy` is named as a backup of.
pub fn original_of(copy: &str) -> Option<&str> {
    Some(without_copy_suffix(copy)).filter(|original| *original != copy)
}
