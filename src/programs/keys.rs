//! Encrypting, and making or converting keys.

use super::options::Options;
use super::{Call, Table, deliver};
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::text::listed;
use crate::value::{Stream, Value};

pub const PROGRAMS: Table = &[("gpg gpg2 age", encrypt), ("openssl", openssl), ("ssh-keygen", ssh_keygen)];

/// What is encrypted tells nothing of its input.
fn encrypt(analysis: &mut Analysis, call: &Call) {
    deliver(analysis, call.options("-o --output").value("-o --output"), Stream::unknown());
}

fn openssl(analysis: &mut Analysis, call: &Call) {
    let options = Options::words(call.arguments, "-in -out -keyout");
    let shows_input =
        listed("enc base64 rsa ec dsa pkey pkcs8 pkcs12", options.word(0)) || options.word(0).starts_with("aes");
    let shows_key =
        shows_input && !options.has("-pubout -pubin -nokeys") && (!options.has("-noout") || options.has("-text"));
    let output = match options.value("-in") {
        Some(file) if shows_key => analysis.read(file).obscured(),
        None if shows_key => analysis.take_input().obscured(),
        _ => Stream::unknown(),
    };
    options.value("-keyout").into_iter().for_each(|file| analysis.write(file, WriteMode::Replace, Stream::unknown()));
    deliver(analysis, options.value("-out"), output);
}

/// It asks before it replaces a key, so only piped input lets it.
fn ssh_keygen(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-f -t -N -C -b -P -m -E -a -R -F");
    if !options.has("-l -y -e -i -p -c -R -F -H -B -L -s -Y -A") && analysis.has_input() {
        let usual = format!("~/.ssh/id_{}", options.value("-t").map_or("ed25519", Value::sketch));
        let key = analysis.tilde(options.value("-f").unwrap_or(&usual.into()));
        analysis.write(&key, WriteMode::Replace, Stream::unknown());
    }
}
