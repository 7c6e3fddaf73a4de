//! Programs that destroy data held by a service: database clients, migration tools, and the clients of
//! container engines, clusters, clouds and forges.

mod clients;
mod cloud;
mod frameworks;
mod kubernetes;
mod migrations;
mod requests;
mod services;
mod stores;
mod tool;

use super::options::Options;
use super::{Call, Table, models, program_name};
use crate::analysis::Analysis;
use crate::path;
use crate::text::listed;

/// The last is a program that is found at run time, as by `$(command -v python3 || echo python)`.
pub const LAUNCHERS: Table =
    &[("python python3 python2 py pypy3 php php7 php8 ruby node tsx ts-node bun deno coverage spring go \0", launch)];

/// All of these that list a program apply, beside whatever else is known of it: `bin/migrate` may be the tool or the
/// project's own script.
pub const TABLES: &[Table] = &[
    clients::PROGRAMS,
    clients::EMBEDDED,
    stores::PROGRAMS,
    stores::TOOLS,
    frameworks::PROGRAMS,
    migrations::PROGRAMS,
    kubernetes::PROGRAMS,
    services::PROGRAMS,
    services::TOOLS,
    cloud::PROGRAMS,
    cloud::TOOLS,
    requests::PROGRAMS,
];

/// `python manage.py`, `python -m alembic`, `php artisan`, `node node_modules/typeorm/cli.js`, `go run …/goose@latest`.
fn launch(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "-W -X -d -r -c -e --require --import --loader --project -P");
    let inner = Options::leading(options.after(listed("run tool", options.word(0)).into()), "");
    let words = &inner.operands;
    let Some((script, arguments)) = words.split_first().filter(|_| !options.has("-c -e")) else { return };
    let script = script.sketch().trim_start_matches("npm:");
    let name = match script.rsplit_once("node_modules/").filter(|(_, inside)| !inside.starts_with(".bin/")) {
        Some((_, inside)) => inside.split('/').next().unwrap_or_default().into(),
        None if path::extension(script) == "phar" || path::name(script) == "ace.js" => {
            program_name(script.rsplit_once('.').map_or(script, |(stem, _)| stem))
        }
        None => program_name(script.split('@').next().unwrap_or_default()),
    };
    models(TABLES, &name).for_each(|model| model(analysis, &Call { name: &name, arguments }));
}
