//! Commands that print or save a credential.

use super::options::Options;
use super::{Call, Table, deliver};
use crate::analysis::Analysis;
use crate::places::secrets::names_a_secret;
use crate::text::listed;
use crate::value::{Source, Stream, Value};

pub const PROGRAMS: Table = &[
    (
        "gh glab gcloud aws az kubectl oc vault op bw pass gopass security secret-tool keyring heroku npm pnpm yarn
         git doppler fly flyctl gpg gpg2 sops ansible-vault infisical railway firebase doctl rclone kubeadm
         docker-credential lpass wg terraform tofu pulumi netlify rails getent age hf",
        print_credential,
    ),
    ("vercel", |analysis, call| {
        if let Some(files) = call.options("-e --environment --git-branch").subcommand("env pull") {
            deliver(analysis, files.first().or(Some(&".env.local".into())), Stream::unknown());
        }
    }),
];

/// What the name of a field that holds a credential has in it.
const CREDENTIAL_FIELDS: &str = "cred secret token value key pass conn data parameter";

type Condition = fn(&Options, &[Value]) -> bool;
const ALWAYS: Condition = |_, _| true;
const OF_A_SECRET: Condition = |_, rest| {
    rest.first().is_some_and(|key| names_a_secret(key.sketch().rsplit(['.', ':']).next().unwrap_or_default()))
};
const WITH_VALUES: Condition = |options, _| {
    options
        .values("-o --output --template")
        .any(|format| listed("json yaml", format.sketch()) || format.sketch().contains(".data"))
};

/// The programs, their subcommands apart by commas, and when these print the credential itself.
const PRINTERS: &[(&str, &str, Condition)] = &[
    ("gh glab fly flyctl doctl hf", "auth token,auth git-credential", ALWAYS),
    ("gh glab", "auth status", |options, _| options.has("-t --show-token")),
    ("gh glab npm pnpm yarn", "config get", OF_A_SECRET),
    (
        "gcloud",
        "print-access-token,print-identity-token,print-refresh-token,secrets versions access,config-helper",
        ALWAYS,
    ),
    ("aws", "configure get", OF_A_SECRET),
    ("aws", "export-credentials,get-login-password,get-login,get-secret-value,get-session-token,assume-role", ALWAYS),
    (
        "aws",
        "get-authorization-token,create-access-key,eks get-token,generate-db-auth-token,get-role-credentials",
        ALWAYS,
    ),
    ("aws", "get-parameter,get-parameters,get-parameters-by-path", |options, _| options.has("--with-decryption")),
    (
        "az",
        "get-access-token,keyvault secret show,account keys list,acr credential show,show-connection-string",
        ALWAYS,
    ),
    ("kubectl oc", "get secret", WITH_VALUES),
    ("kubectl oc", "config view", |options, _| options.has("--raw --flatten")),
    ("kubectl oc kubeadm", "create token,token create", ALWAYS),
    ("oc", "whoami", |options, _| options.has("-t --show-token")),
    ("vault", "kv get,print token,token create", ALWAYS),
    ("vault", "read", |_, rest| !rest.first().is_some_and(|path| path.sketch().starts_with("sys/"))),
    ("op", "read,document get", ALWAYS),
    ("op", "item get", |options, _| options.has("--reveal --otp --format --fields")),
    ("bw", "get password,get item,get totp,list items,export", ALWAYS),
    ("pass gopass", "", |options, _| {
        !options.word(0).is_empty()
            && !listed("ls list find search init insert add rm mv cp git edit help version", options.word(0))
    }),
    ("security", "find-generic-password,find-internet-password,dump-keychain", |options, _| options.has("-w -g -d")),
    ("secret-tool keyring docker-credential", "lookup,search,get", ALWAYS),
    ("heroku", "auth:token,config,pg:credentials:url,authorizations:create", ALWAYS),
    ("heroku", "config:get", OF_A_SECRET),
    ("npm", "token create", ALWAYS),
    ("git", "credential fill,credential-store get,credential-osxkeychain get", ALWAYS),
    ("doppler infisical", "secrets", |options, rest| {
        !options.has("--only-names") && rest.first().is_none_or(|verb| listed("get download", verb.sketch()))
    }),
    ("railway", "variables", |options, _| !options.has("--set")),
    ("firebase", "login:ci,functions:secrets:access", ALWAYS),
    ("rclone", "config show,config dump", ALWAYS),
    ("gpg gpg2", "", |options, _| options.has("--export-secret-keys --export-secret-key --export-secret-subkeys")),
    ("sops", "", |options, _| {
        (options.has("-d --decrypt") || options.word(0) == "decrypt") && !options.has("-i --in-place")
    }),
    ("ansible-vault lpass", "view,show", ALWAYS),
    ("az", "create-for-rbac,credential reset", ALWAYS),
    ("op", "signin", |options, _| options.has("--raw")),
    ("wg", "showconf,private-key", ALWAYS),
    ("terraform tofu", "output", OF_A_SECRET),
    ("pulumi", "", |options, _| options.has("--show-secrets")),
    ("netlify", "env:get", OF_A_SECRET),
    ("rails", "credentials:show", ALWAYS),
    ("getent", "shadow,gshadow", ALWAYS),
    ("gpg gpg2 age", "", |options, files| {
        options.has("-d --decrypt")
            && files.iter().any(|file| ["secret", "credential", ".env"].iter().any(|word| file.sketch().contains(word)))
    }),
    ("git", "config", |options, rest| {
        rest.len() == 1 && OF_A_SECRET(options, rest) && !options.has("--unset --unset-all")
    }),
];

fn print_credential(analysis: &mut Analysis, call: &Call) {
    // These have many subcommands of their own, and run other programs whose arguments may be anything.
    if listed("git npm pnpm yarn", call.name)
        && !call.arguments.iter().take(3).any(|word| listed("config token fill get", word.sketch()))
    {
        return;
    }
    let mut options = call.options("-o --output --template --query");
    let picks_other_field = options.value("--query").and_then(Value::known).is_some_and(|query| {
        let query = query.to_lowercase();
        query.ends_with(char::is_alphabetic) && !CREDENTIAL_FIELDS.split(' ').any(|field| query.contains(field))
    });
    if picks_other_field || call.name == "gh" && !listed("auth config", options.word(0)) {
        return;
    }
    // `get secret/name` and `get pods,secrets` are `get secret` too.
    options
        .operands
        .iter_mut()
        .filter(|word| {
            listed("kubectl oc", call.name)
                && word.sketch().split(['/', ',']).any(|kind| listed("secret secrets", kind))
        })
        .for_each(|word| *word = "secret".into());
    let rows = PRINTERS.iter().filter(|(programs, ..)| listed(programs, call.name));
    let mut subcommands = rows.flat_map(|(_, all, prints)| all.split(',').map(move |words| (words, prints)));
    let found = subcommands.find(|(words, prints)| {
        (if words.is_empty() { Some(options.after(0)) } else { options.subcommand(words) })
            .is_some_and(|rest| prints(&options, rest))
    });
    if let Some((words, _)) = found.filter(|_| !options.has("--help") && !options.operands.contains(&"help".into())) {
        let credential = Stream::unknown_from(vec![Source::Token(format!("{} {words}", call.name).trim().into())]);
        deliver(analysis, options.value("-o --output").filter(|_| listed("gpg gpg2 age sops", call.name)), credential);
    }
}
