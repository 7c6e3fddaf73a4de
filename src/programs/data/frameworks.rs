//! Web frameworks that keep a separate database for tests, and have a console for their models.

use super::tool::Tool;
use crate::analysis::Analysis;
use crate::languages::interpreted::{self, Language, Script};
use crate::languages::sql::{
    self,
    stores::{embedded_sql, model_wipe},
};
use crate::path;
use crate::programs::{Call, Table};
use crate::rules::{Rule, data};
use crate::text::listed;
use crate::value::Value;

pub const PROGRAMS: Table = &[
    ("rails rake", rails),
    ("mix", ecto),
    ("artisan", laravel),
    ("manage.py django-admin django-admin.py django", django),
];

fn rails(analysis: &mut Analysis, call: &Call) {
    // A task's arguments follow its name in brackets, and an engine's tasks start with `app:`.
    let names = call.arguments.iter().filter_map(|word| word.sketch().split('[').next());
    let tasks: Vec<_> = names.map(|name| Value::from(name.trim_start_matches("app:"))).collect();
    let resets = "... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset,
        ... db:schema:load|db:schema:load:*|db:structure:load|db:seed:replant|db:mongoid:drop|db:mongoid:purge,
        ... db:migrate ... version=0";
    let is_for_all = call.arguments.iter().any(|task| task.sketch().ends_with(":all"));
    if is_for_all || !is_for_tests(analysis, call, "RAILS_ENV") {
        let previews = "-n -T -D -W -P --tasks --describe";
        Tool { previews, ..Tool::new(data::RAILS, resets) }.check(analysis, &Call { arguments: &tasks, ..*call });
        console(analysis, call, data::RAILS, Language::Ruby, "runner|r|console|c", "");
    }
}

fn ecto(analysis: &mut Analysis, call: &Call) {
    let resets = "ecto.drop|ecto.reset|ash.reset, do ... ecto.drop*|ecto.reset*, ecto.rollback --all";
    if !is_for_tests(analysis, call, "MIX_ENV") {
        Tool::new(data::ECTO, resets).check(analysis, call);
    }
}

/// Whether the test environment is chosen, and nothing points it at another database.
fn is_for_tests(analysis: &Analysis, call: &Call, variable: &str) -> bool {
    let setting = |name: &str| {
        let given = call.arguments.iter().filter_map(Value::assignment).rfind(|(given, _)| *given == name);
        given.map(|(_, value)| value).or_else(|| analysis.assigned(name))
    };
    let is_elsewhere = setting("DATABASE_URL").is_some_and(|url| url.known().is_some_and(|url| !url.contains("test")));
    setting(variable).is_some_and(|environment| &environment == "test") && !is_elsewhere
}

fn laravel(analysis: &mut Analysis, call: &Call) {
    let environment = call.options("--env").value("--env").cloned().or_else(|| analysis.assigned("APP_ENV"));
    // Without a file of its own, an environment uses the database of `.env`.
    let has_own_file = |name: &str| analysis.kind(&analysis.file(&format!(".env.{name}").into())).is_some();
    if !environment.is_some_and(|name| listed("testing test", name.sketch()) && has_own_file(name.sketch())) {
        let resets = "migrate:fresh|migrate:reset|db:wipe, migrate:refresh !--step";
        Tool { previews: "--pretend", ..Tool::new(data::LARAVEL, resets) }.check(analysis, call);
        console(analysis, call, data::LARAVEL, Language::Php, "tinker", "--execute");
    }
}

fn django(analysis: &mut Analysis, call: &Call) {
    let resets = "flush|reset_db|reset_schema, migrate * zero !--fake";
    Tool { previews: "--plan", ..Tool::new(data::DJANGO, resets) }.check(analysis, call);
    console(analysis, call, data::DJANGO, Language::Python, "shell|shell_plus", "-c --command");
}

/// Code for one of the `subcommands`, as an operand or its file, as the value of an option in `valued`, or on standard input.
fn console(
    analysis: &mut Analysis,
    call: &Call,
    rule: &'static Rule,
    language: Language,
    subcommands: &str,
    valued: &str,
) {
    let options = call.options(valued);
    let Some(start) = options.find(subcommands).filter(|_| !options.only_shows() && !options.has("--sandbox")) else {
        return;
    };
    let input = analysis.text(&analysis.peek_input());
    let is_file = |word: &&Value| listed("rb php", path::extension(word.sketch()));
    let files: Vec<_> = options.after(start).iter().filter(is_file).map(|file| analysis.read_text(file)).collect();
    for code in options.values(valued).chain(options.after(start)).chain(&files).chain([&input]) {
        model_wipe(code.sketch()).into_iter().for_each(|wipe| analysis.breach(rule, wipe));
        embedded_sql(code.sketch()).for_each(|text| sql::run(analysis, &code.derive(text), rule));
        if code.sketch().contains(char::is_alphabetic) {
            interpreted::run(analysis, &Script::new(language, code.clone(), vec![call.name.into()]));
        }
    }
}
