//! Commands that print or save a credential.

use super::options::Options;
use super::{Call, Table, deliver};
use crate::analysis::Analysis;
use crate::places::secrets::names_a_secret;
use crate::text::listed;
use crate::value::{Source, Stream, Value};

/// Rows of programs, a model, and the [uses](super::uses) that it applies to.
macro_rules! rows {
    ($($names:literal $model:ident $uses:literal;)*) => {
        &[$(($names, |analysis, call| $model(analysis, call, $uses))),*]
    };
}

pub const PROGRAMS: Table = rows! {
    "gh glab" prints "auth token|git-credential, auth status -t|--show-token";
    "fly flyctl doctl hf" prints "auth token";
    "git" prints "credential fill, credential-store|credential-osxkeychain get";
    "npm" prints "token create";
    "gcloud" prints "... auth ... print-*-token, ... secrets versions access, config config-helper";
    "aws" prints "configure export-credentials, ecr|ecr-public get-login-password|get-login, eks get-token,
        secretsmanager get-secret-value|batch-get-secret-value, sts get-session-token|assume-role*,
        * get-authorization-token, iam create-access-key, rds generate-db-auth-token, sso get-role-credentials,
        ssm get-parameter* --with-decryption";
    "az" prints "account get-access-token, keyvault secret show, ... keys list, ... list-keys, acr credential show,
        ... show-connection-string, ad sp create-for-rbac, ad * credential reset";
    "kubectl oc" prints "config view --raw|--flatten, create token, whoami -t|--show-token";
    "kubectl oc" prints_secret_objects "get -o|--output=json|yaml|~.data, get --template=~.data";
    "kubeadm" prints "token create";
    "vault" prints "kv get, print token, token create, read !sys/*";
    "op" prints "read, document get, item get --reveal|--otp|--format|--fields, signin --raw";
    "bw" prints "get password|item|totp, list items, export";
    "pass gopass" prints "* !ls|list|find|search|init|insert|add|rm|mv|cp|git|edit|version !-c|--clip";
    "ansible-vault lpass" prints "view|show";
    "security" prints "find-generic-password|find-internet-password|dump-keychain -w|-g|-d";
    "secret-tool keyring docker-credential" prints "lookup|search|get";
    "doppler infisical" prints "secrets $ !--only-names, secrets get|download";
    "heroku" prints "auth:token|config|pg:credentials:url|authorizations:create";
    "railway" prints "variables !--set";
    "firebase" prints "login:ci|functions:secrets:access";
    "rclone" prints "config show|dump";
    "wg" prints "showconf, show * private-key";
    "pulumi" prints "--show-secrets";
    "rails" prints "credentials:show";
    "getent" prints "shadow|gshadow";
    "gh glab npm pnpm yarn git" prints_setting "config get";
    "git" prints_setting "config !--unset|--unset-all";
    "aws" prints_setting "configure get";
    "heroku netlify" prints_setting "config:get|env:get";
    "terraform tofu" prints_setting "output";
    "gpg gpg2" decrypts "--export-secret-keys|--export-secret-key|--export-secret-subkeys";
    "gpg gpg2 age" decrypts "-d|--decrypt ... ~secret|~credential|~.env";
    "sops" decrypts "-d|--decrypt !-i|--in-place, decrypt !-i|--in-place";
    "vercel" pulls_dotenv "env pull";
};

const VALUED: &str = "-o --output --template --query -h";
/// What the name of a field that holds a credential has in it.
const CREDENTIAL_FIELDS: &str = "cred secret token value key pass conn data parameter";

/// The credential, if the command is one of the `uses` and the operands after those pass `test`.
fn credential(call: &Call, uses: &str, test: impl Fn(&Options, usize) -> bool) -> Option<Stream> {
    let options = call.options(VALUED);
    let end = options.find(uses).filter(|&end| !options.only_shows() && test(&options, end))?;
    let picks_other_field = options.value("--query").and_then(Value::known).is_some_and(|query| {
        let query = query.to_lowercase();
        query.ends_with(char::is_alphabetic) && !CREDENTIAL_FIELDS.split(' ').any(|field| query.contains(field))
    });
    let command = options.spell_use(call.name, uses, end);
    (!picks_other_field).then(|| Stream::unknown_from(vec![Source::Token(command.into())]))
}

fn prints(analysis: &mut Analysis, call: &Call, uses: &str) {
    credential(call, uses, |_, _| true).into_iter().for_each(|credential| analysis.print(credential));
}

/// It prints the one setting that follows, which counts if it is named as a secret.
fn prints_setting(analysis: &mut Analysis, call: &Call, uses: &str) {
    let is_secret = |options: &Options, at: usize| {
        let is_alone = options.after(at).len() == 1 || options.may_be_value(at + 1);
        is_alone && names_a_secret(options.word(at).rsplit(['.', ':']).next().unwrap_or_default())
    };
    credential(call, uses, is_secret).into_iter().for_each(|credential| analysis.print(credential));
}

/// `get secret`, also as `get secret/name` and `get pods,secrets`.
fn prints_secret_objects(analysis: &mut Analysis, call: &Call, uses: &str) {
    let has_secrets = |options: &Options, at: usize| {
        let mut kinds = options.after(at).iter().flat_map(|word| word.sketch().split(['/', ',']));
        kinds.any(|kind| listed("secret secrets", kind))
    };
    credential(call, uses, has_secrets).into_iter().for_each(|credential| analysis.print(credential));
}

fn decrypts(analysis: &mut Analysis, call: &Call, uses: &str) {
    if let Some(credential) = credential(call, uses, |_, _| true) {
        deliver(analysis, call.options(VALUED).value("-o --output"), credential);
    }
}

fn pulls_dotenv(analysis: &mut Analysis, call: &Call, uses: &str) {
    if let Some(files) = call.options("-e --environment --git-branch").subcommand(uses) {
        deliver(analysis, files.first().or(Some(&".env.local".into())), Stream::unknown());
    }
}
