//! Takes secrets out of a command line before it is logged or quoted. One pass, no patterns.

use std::ops::Range;

use crate::places::secrets::names_a_secret;
use crate::text::{is_name, listed};

pub const MARK: &str = "[redacted]";

/// How well-known tokens start, and how long the shortest is.
const TOKEN_SHAPES: [(&str, usize); 3] = [
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- xoxb- xoxp- xoxa- xoxs- xoxr- xapp- whsec_", 16),
    ("sk- sk_live_ sk_test_ rk_live_ rk_test_ AKIA ASIA AGE-SECRET-KEY- GOCSPX- shpat_ dop_v1_ lin_api_ sbp_", 20),
    ("eyJ AIza ya29. npm_ hf_ pypi-AgE SG. hvs. dckr_pat_ gsk_ xai- pplx- r8_ dapi nfp_ ntn_ cog_", 32),
];
/// Names that stand for a secret in a command, beside those of [`names_a_secret`].
const SECRET_NAMES: &str = "pass pw passin passout storepass keypass requirepass sshpass creds sig signature jwt
    secret-string secret-value secretaccesskey secretkey privatekey accesskey accountkey sharedaccesskey oauth2-bearer";
/// Headers whose value is secret up to the end of the line.
const SECRET_HEADERS: &str = "authorization proxy-authorization cookie set-cookie";
/// Programs, with the options and words that a secret follows. A `?` marks a value that is always attached,
/// and a `!` one that never is.
const SECRET_OPTIONS: [(&str, &str); 12] = [
    (
        "mysql mysqldump mysqlimport mysqlcheck mysqlshow mysqlpump mysqlslap mysqlbinlog mysqlsh mariadb mariadb-dump
        mariadb-check 7z 7za 7zz rar unrar",
        "-p?",
    ),
    ("mysqladmin mariadb-admin", "-p? password"),
    (
        "sshpass login twine mongo mongosh mongodump mongorestore mongoimport mongoexport mongostat mongotop cqlsh
        cypher-shell beeline useradd usermod xfreerdp rdesktop evil-winrm create-keychain unlock-keychain",
        "-p",
    ),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", "-a AUTH auth requirepass"),
    ("sqlcmd osql bcp zip unzip mosquitto_pub mosquitto_sub ipmitool", "-P"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password add-internet-password", "-w"),
    ("smbclient rpcclient lftp", "-U -u --user"),
    ("openssl", "-k! -K!"),
    ("ssh scp sftp rsync", ""),
    ("ssh-keygen", "-N -P"),
    ("secret", "-b --body --value"),
    ("curl http https xh", "-u -U -a -b --user --proxy-user --auth --cookie"),
];
/// Words of a command that reads a secret from its input.
const READS_A_SECRET: &str = "--password-stdin --with-token --passphrase-fd chpasswd passwd login secret secrets";

/// `text` with every secret that can be recognised replaced by [`MARK`].
pub fn redact(text: &str) -> String {
    let mut scanner = Scanner { text, ..Scanner::default() };
    while scanner.at < text.len() {
        scanner.step();
    }
    scanner.secrets.sort_by_key(|secret| secret.start);
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in scanner.secrets {
        if secret.start >= copied {
            clean.extend([&text[copied..secret.start], MARK]);
        }
        copied = copied.max(secret.end);
    }
    clean + &text[copied..]
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    secrets: Vec<Range<usize>>,
    /// The quote that is open here.
    quote: Option<u8>,
    previous: &'a str,
    /// The secret options of the program whose arguments these are.
    options: &'static str,
    /// Where the arguments of this command's `echo` start.
    echo: Option<usize>,
    /// What an `echo` pipes into this command.
    piped: Option<Range<usize>>,
}

impl<'a> Scanner<'a> {
    fn step(&mut self) {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte)).count();
        self.at += length.max(1);
        match rest[0] {
            _ if length > 0 => {
                let word = &self.text[start..self.at];
                if let Some(secret) = self.secret_at(start, word).filter(|secret| !secret.is_empty()) {
                    self.at = self.at.max(secret.end);
                    self.secrets.push(secret);
                }
                self.note(start, word);
            }
            b'\\' if self.quote != Some(b'\'') || rest.get(1) == Some(&b'n') => self.at += 1,
            quote @ (b'"' | b'\'') if self.quote.is_none_or(|open| open == quote) => {
                self.quote = self.quote.xor(Some(quote));
            }
            end @ (b'\n' | b';' | b'|' | b'&') if self.quote.is_none() => {
                let echoed = self.echo.take().filter(|_| end == b'|');
                self.piped = echoed.map(|from| from..self.text[..start].trim_end().len());
                self.options = "";
            }
            _ => {}
        }
    }

    /// Keeps what a word says about the words around it.
    fn note(&mut self, start: usize, word: &'a str) {
        let program = word.trim_end_matches(".exe");
        // An argument may be named like a program, as in `mysql -h login` or `curl example.com/login`.
        let is_value = || {
            let is_alone = self.text[..start].ends_with([' ', '\t', '"', '\'', '(']);
            !self.options.is_empty() && (!is_alone || listed("-h -H --host -u --user -D", self.previous))
        };
        if let Some((_, options)) = SECRET_OPTIONS.iter().find(|(programs, _)| listed(programs, program))
            && !is_value()
        {
            self.options = options;
        }
        if matches!(word, "echo" | "printf") && self.text[self.at..].starts_with(' ') {
            self.echo = Some(self.at + 1);
        }
        if self.piped.is_some() && (listed(READS_A_SECRET, word) || (self.previous, word) == ("sudo", "-S")) {
            let literal = |piped: &Range<usize>| self.text.get(piped.clone()).is_some_and(|text| !is_reference(text));
            self.secrets.extend(self.piped.take().filter(literal));
        }
        self.previous = word;
    }

    /// The secret that a word is or introduces.
    fn secret_at(&mut self, start: usize, word: &str) -> Option<Range<usize>> {
        let (end, rest) = (self.at, &self.text[self.at..]);
        if word.ends_with("-----BEGIN") {
            let body = end + rest.find("-----")? + 5;
            return Some(body..self.text[body..].find("-----END").map_or(self.text.len(), |length| body + length));
        }
        if is_token(word) {
            return Some(start..end);
        }
        if rest.starts_with("://") {
            return self.login(word, end + 3);
        }
        if word == "hooks.slack.com" || word == "webhooks" && self.previous == "api" {
            return self.value(end + rest.starts_with('/').then_some(1)?);
        }
        let next = self.text.len() - rest.trim_start_matches([' ', '\t']).len();
        for option in self.options.split_whitespace() {
            match option.trim_end_matches('?') {
                _ if word == option.trim_end_matches('!') => {
                    return self.value(next + usize::from(rest.starts_with('=')));
                }
                short if short.len() == 2 && word.starts_with(short) => return self.value(start + 2),
                _ => {}
            }
        }
        // With any program, `-p` and text like `hunter2` is a password, unlike `-pthread`, `-print0` or `-p8080`.
        if let Some(attached) = word.strip_prefix("-p").filter(|text| text.len() >= 6 && !rest.starts_with('='))
            && attached.contains(char::is_alphabetic)
            && attached.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        {
            return self.value(start + 2);
        }
        if word.starts_with("--") && listed(READS_A_SECRET, word) && self.text[next..].starts_with("<<<") {
            return self.value(self.text.len() - self.text[next + 3..].trim_start_matches(' ').len());
        }
        // The name may be quoted, as in JSON, or an index, as in `environ["NAME"] = …`.
        let after_name = rest.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches(' ');
        if let Some(assigned) = after_name.strip_prefix(['=', ':']).filter(|value| !value.starts_with(['=', ':'])) {
            let is_spaced = after_name.starts_with(':') || rest.starts_with([' ', '"', '\'', '\\']);
            let value = if is_spaced { assigned.trim_start_matches([' ', '>']) } else { assigned };
            let value_start = self.text.len() - value.len();
            let is_header = listed(SECRET_HEADERS, &word.to_ascii_lowercase());
            if is_header && !value.starts_with(['"', '\'', '\\']) {
                let line = &value[..value.find(['"', '\'', '\\', '\n']).unwrap_or(value.len())];
                self.at = value_start + line.len();
                return (!is_reference(line.rsplit(' ').next()?)).then_some(value_start..self.at);
            }
            let is_query_key = word == "key" && self.text[..start].ends_with(['?', '&']);
            return (is_header || is_query_key || is_secret_name(word)).then(|| self.value(value_start))?;
        }
        let is_quoted = self.text[next..].starts_with('\'');
        let introduces = match word {
            _ if next == end || self.text[next..].starts_with('-') => false,
            "Bearer" => true,
            "PASSWORD" | "password" if is_quoted => true,
            "BY" | "by" => is_quoted,
            _ if word.starts_with("--no-") => false,
            _ => {
                (word.starts_with('-') || listed("set setx ENV", self.previous) || word == "_authToken")
                    && is_secret_name(word)
            }
        };
        introduces.then(|| self.value(next))?
    }

    /// The password in a URL, or the user where that may be a token.
    fn login(&self, scheme: &str, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        let authority = rest.split([' ', '\n', '"', '\'', '/']).next()?;
        // What follows a colon and is no port is a password, even one with a slash in it.
        let with_slash = || {
            authority.rsplit_once(':').filter(|(_, port)| port.starts_with(char::is_alphabetic))?;
            let end = authority.len() + rest[authority.len()..].find([' ', '\n', '"', '\'', ':', '@'])?;
            rest[end..].starts_with('@').then_some(end)
        };
        let login = &rest[..authority.rfind('@').or_else(with_slash)?];
        let from = login.find(':').map(|colon| colon + 1).or(scheme.starts_with("http").then_some(0))?;
        (!is_reference(&login[from..])).then_some(start + from..start + login.len())
    }

    /// The value that starts at `start`, without its quotes. One that only names a variable is no secret.
    fn value(&mut self, start: usize) -> Option<Range<usize>> {
        let rest = self.text.get(start..)?;
        if rest.trim_start_matches('"').starts_with("$(") {
            return None;
        }
        let opener = ["\\\"", "\"", "'", "$'"].into_iter().find(|quote| rest.starts_with(quote));
        // A quote that closes the enclosing string opens no value, unless text follows at once: `'KEY='"x"`.
        let closes =
            |quote: &&str| self.quote == quote.bytes().next() && rest[1..].starts_with([' ', '\n', ';', '|', '&', ')']);
        let (from, length) = match opener.filter(|quote| !closes(quote)) {
            Some(quote) => {
                let (inside, closer) = (&rest[quote.len()..], quote.trim_start_matches('$'));
                let mut ends = inside.match_indices(closer).map(|(at, _)| at);
                let length = ends.find(|&at| !inside[..at].ends_with('\\')).unwrap_or(inside.len());
                self.at = start + quote.len() + length + closer.len();
                // Text that touches the closing quote is more of the same value.
                let after = self.text.get(self.at..).filter(|after| after.starts_with(char::is_alphanumeric));
                match after.map(|after| after.find([' ', '\n']).unwrap_or(after.len())) {
                    Some(more) => return Some(start..self.at + more),
                    None => (start + quote.len(), length),
                }
            }
            None => {
                let ends = |at: usize, c: char| match self.quote {
                    _ if rest[..at].ends_with('\\') => false,
                    Some(quote) => c.is_whitespace() || c == char::from(quote),
                    None => c.is_whitespace() || ";|&<>)".contains(c),
                };
                let length = rest.char_indices().find(|&(at, c)| ends(at, c)).map_or(rest.len(), |(at, _)| at);
                self.at = start + length;
                (start, length)
            }
        };
        let value = &self.text[from..from + length];
        let is_literal = opener == Some("'") && self.quote.is_none() || !is_reference(value);
        (is_literal && !listed("true false", value)).then_some(from..from + length)
    }
}

fn is_secret_name(word: &str) -> bool {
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

/// Whether text is nothing but `$NAME` or `${NAME}`, in double quotes or none.
fn is_reference(text: &str) -> bool {
    let name = text.trim_matches('"').strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    name.is_some_and(|name| is_name(name) && (name == name.to_uppercase() || name == name.to_lowercase()))
}
