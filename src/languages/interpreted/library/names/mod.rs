//! The tables of names. Those here are the same in every language.

mod javascript;
mod plain;
mod python;

use super::{
    Client, Language, Library, Table, aws, collections, command_line, conditions, contexts, derived, environment,
    files, git, iteration, json, listings, modules, network, opaque, partial, paths, printing, processes, same,
    services, streams, text,
};
use crate::languages::interpreted::calls::Arguments;
use crate::languages::interpreted::machine::GLOBALS;
use crate::languages::interpreted::object::Object;

pub fn library(language: Language) -> &'static Library {
    match language {
        Language::Python => &python::LIBRARY,
        Language::JavaScript => &javascript::LIBRARY,
        Language::Ruby => &plain::RUBY,
        Language::Perl | Language::Awk => &plain::PERL,
        Language::Php => &plain::PHP,
    }
}

/// Packages whose names are too many to list.
pub const CLIENTS: &[(&str, Client)] = &[
    ("boto3", aws::call),
    ("@aws-sdk", aws::call),
    ("commander", |m, owner, member, a| Some(command_line::commander(m, owner, member, a))),
    ("yargs", |m, owner, member, a| (member == "command").then(|| command_line::commander(m, owner, member, a))),
];

/// Operators, and what the front ends call for other syntax.
pub const OPERATORS: Table = &[
    (".", "+", text::add),
    (".", "<concatenate>", text::concatenate),
    (".", "/", paths::divide),
    (".", "%", text::percent_format),
    (".", "== === eq is", conditions::equals),
    (".", ">", conditions::greater),
    (".", "in", |m, a| conditions::contains(m, a.at(1), a.at(0))),
    (".", "=~", conditions::test_regex),
    (".", "<<", |m, a| if a.at(0).kind() == "list" { collections::push(m, a) } else { printing::write(m, a) }),
    (".", "|", |m, a| if a.at(0).kind() == "other" { Object::Unknown } else { collections::to_table(m, a) }),
    (".", "-", iteration::without),
    (".", "* ** // & ^ >> instanceof", opaque),
    (".", "<regex>", conditions::regex),
    (".", "<groups>", conditions::search),
    (".", "range", collections::range),
    (".", "<fields>", text::split),
    (".", "<yield>", contexts::yielded),
    (".", "<record>", collections::record),
    (".", "<enter>", contexts::enter),
    (".", "<stdin>.write <stdin>.end", processes::feed),
    (".", "<quote>", processes::quote),
    (".", "`", processes::output_of),
    (".", "<import>", modules::import_python),
    (".", "<import-all>", modules::import_all),
    (".", "<default>", modules::default_export),
    (".", "<command>", command_line::add_command),
];

/// Methods that have an effect even on an object that the code got from somewhere unknown.
pub const EFFECT_METHODS: Table = &[
    ("path other", "read_text read_bytes", streams::read),
    ("path other", "write_text write_bytes", streams::write_file),
    ("other", "upload_file upload_from_filename", network::upload_file),
    ("other", "put_object upload_fileobj upload_blob upload_from_file upload_from_string", network::upload),
    (
        "database other table",
        "execute executescript executemany exec_driver_sql query raw unsafe $executeRaw $executeRawUnsafe $queryRaw
         $queryRawUnsafe execute_batch sql execute_sql execute_query exec_query execute_string",
        services::execute,
    ),
    (
        "database other table",
        "drop_all drop_database drop_collection drop_tables dropDatabase dropCollection dropTable dropTableIfExists
         dropSchema dropAllTables flushall flushdb flushAll flushDb FLUSHALL FLUSHDB delete_bucket delete_table
         delete_db_instance delete_db_cluster delete_stack delete_namespace delete_persistent_volume
         delete_namespaced_persistent_volume_claim delete_database delete_dataset delete_collection deleteBucket
         deleteTable deleteNamespace deleteDatabase dropSchemaIfExists drop_table truncate_tables delete_index
         deleteIndex deleteCollection delete_repo delete_topic delete_topics deleteTopics purge_queue purgeQueue
         queue_purge delete_container deleteContainer emptyBucket empty_bucket",
        services::wipe,
    ),
    ("database other", "deleteMany delete_many delete_all destroy_all", services::wipe_unfiltered),
    ("database other", "sync synchronize", services::synchronize),
    ("database other", "destroy", services::destroy),
    ("database other", "run_sync", |m, a| processes::call_later(m, &a.without_first())),
    ("other", "exec_command execCommand", |m, a| processes::run_as(m, "ssh host", &[a.get(1, "command").clone()])),
    ("other", "prune begin_delete beginDelete beginDeleteAndWait", services::delete),
    ("other", "remove", services::remove),
    ("other", "recursiveDelete recursive_delete", services::delete_tree),
    ("other", "deleteFiles", |m, a| services::wipe_if(m, a, !m.has_option(a, "prefix matchGlob"))),
    (
        "other",
        "get_credentials get_frozen_credentials access_secret_version accessSecretVersion
         read_secret_version read_namespaced_secret",
        network::credential,
    ),
    ("other", "clear", services::clear),
    ("other", "drop", services::drop_whole),
    ("database other", "deleteFrom", services::wipe),
    ("database", "del", services::delete),
    ("database other", "delete", services::delete),
    ("database other", "commit", |m, _| services::end_transaction(m, "COMMIT")),
    ("database other", "rollback", services::roll_back),
];

/// A path, handle or database only comes from a function among a library's effects.
pub const METHODS: Table = &[
    ("any", "then", iteration::then),
    ("any", "catch finally", iteration::afterwards),
    ("any", "length size count", collections::length),
    ("any", "returncode status status_code ok pid code exitCode wait poll close rfind hexdigest", opaque),
    ("list", "has", |m, a| conditions::contains(m, a.at(0), a.at(1))),
    ("any", "has bytesize", opaque),
    ("text other", "stdin", |_, _| Object::Library("<stdin>".into())),
    ("text other", "communicate", |m, a| {
        processes::feed(m, &a.without_first());
        a.at(0).clone()
    }),
    ("text path", "toString to_s as_posix __str__ to_path", text::to_text),
    ("text path", "startswith startsWith start_with?", |m, a| conditions::has_affix(m, a, true)),
    ("text path", "endswith endsWith end_with?", |m, a| conditions::has_affix(m, a, false)),
    ("text list environment", "includes include?", |m, a| conditions::contains(m, a.at(0), a.at(1))),
    ("text", "read decode encode stdout text content body buffer name value freeze setEncoding", same),
    ("text", "strip trim chomp", |_, a| text::trim(a, false)),
    ("text", "rstrip trimEnd", |_, a| text::trim(a, true)),
    ("text", "lower toLowerCase downcase", |_, a| text::change(a, str::to_lowercase)),
    ("text", "upper toUpperCase upcase", |_, a| text::change(a, str::to_uppercase)),
    ("text", "replace replaceAll gsub sub", text::replace),
    ("text", "split rsplit", text::split),
    ("text", "splitlines lines", |m, a| text::split(m, &Arguments::of([a.at(0).clone(), "\n".into()]))),
    ("text", "removeprefix delete_prefix", |_, a| {
        text::change(a, |it| it.strip_prefix(a.at(1).sketch()).unwrap_or(it).into())
    }),
    ("text", "removesuffix delete_suffix", |_, a| {
        text::change(a, |it| it.strip_suffix(a.at(1).sketch()).unwrap_or(it).into())
    }),
    ("text", "partition", text::partition),
    ("text", "format", text::brace_format),
    ("text", "concat", text::concatenate),
    ("text", "find index indexOf", text::position),
    ("any", "index indexOf", opaque),
    ("text", "pathname href", same),
    ("text", "pipe", |m, a| printing::send(m, a.at(1), &[a.at(0).clone()], "")),
    ("text", "write end", network::upload),
    ("text list", "join", text::join),
    ("text pattern", "test match?", conditions::test_regex),
    ("text pattern", "match search fullmatch exec", conditions::search),
    ("text pattern", "finditer matchAll", |m, a| conditions::search_all(m, a, 0)),
    ("text pattern", "findall scan", |m, a| conditions::search_all(m, a, 1)),
    ("list", "groups captures", |m, a| collections::slice(m, &Arguments::of([a.at(0).clone(), Object::Number(1)]))),
    ("pattern", "sub", text::substitute),
    ("path", "unlink delete remove", files::remove),
    ("path", "rmtree remove_tree", files::remove_tree),
    ("path", "rename replace move", files::rename),
    ("path", "open", streams::open),
    ("path", "read text json slurp slurp_utf8 readlines", streams::read),
    ("path", "write spew spew_utf8", streams::write_file),
    ("path", "parent dirname parentPath", paths::parent),
    ("path", "parents", paths::parents),
    ("path", "name basename", paths::base_name),
    ("path", "suffix extname", paths::extension),
    ("path", "path parts stat lstat value", same),
    ("path", "joinpath join child", paths::new_path),
    ("path", "with_name", paths::with_name),
    ("path", "with_suffix", paths::with_extension),
    ("path", "resolve absolute realpath", paths::absolute),
    ("path", "expanduser", paths::expand_home),
    ("path", "expand_path", paths::expand_path),
    ("path", "exists exist?", conditions::exists),
    ("path", "is_dir isDirectory directory?", conditions::is_folder),
    ("path", "is_file isFile file?", conditions::is_file),
    ("path", "is_symlink isSymbolicLink symlink?", conditions::is_link),
    ("path", "match", conditions::matches_wildcard),
    ("path", "mkdir mkpath", files::make_folder),
    ("path", "iterdir children", listings::entries),
    ("path", "walk", listings::walk),
    ("path", "glob", |m, a| listings::glob_below(m, a, "")),
    ("path", "rglob", |m, a| listings::glob_below(m, a, "**/")),
    ("database", "keys scan_iter", services::keys),
    ("database", "exec run prepare do fetch", services::execute),
    ("database", "unlink", services::delete),
    ("database", "drop truncate", services::wipe),
    ("database", "execute_command send_command sendCommand call command", services::command),
    ("handle", "truncate", streams::truncate),
    ("handle", "write writelines writerow writerows print end", printing::write),
    ("handle", "puts", printing::write_line),
    ("handle", "read readline readlines", streams::read),
    ("handle", "buffer", same),
    ("handle", "name path", |_, a| match a.at(0) {
        Object::Handle(crate::analysis::Port::File(file)) => file.path.as_str().into(),
        _ => Object::Unknown,
    }),
    ("list", "append push add", collections::push),
    ("list", "insert", |m, a| collections::insert(m, a.at(0), a.at(1), a.after(2))),
    ("list", "unshift", |m, a| collections::insert(m, a.at(0), &Object::Number(0), a.after(1))),
    ("list", "find detect", iteration::find),
    ("list", "extend", collections::extend),
    ("list", "concat", collections::chain),
    ("list", "flat flatten", collections::flatten),
    ("list", "shift popleft", collections::shift),
    ("list", "pop", |m, a| collections::take(m, a.at(0), a.at(1))),
    ("list", "at group", |m, a| m.member(a.at(0), a.at(1)).unwrap_or_default()),
    ("list", "remove discard splice clear", |m, a| collections::take(m, a.at(0), &Object::Unknown)),
    ("list", "sort sort_by reverse copy toSorted toReversed uniq compact to_a", collections::to_list),
    ("list", "first", |m, a| m.member(a.at(0), &Object::Number(0)).unwrap_or_default()),
    ("list", "some any?", conditions::any_item),
    ("list", "slice", collections::slice),
    ("text", "slice substring substr", text::slice),
    ("any", "forEach map flatMap each each_line each_pair each_with_index collect", iteration::map),
    ("any", "filter select find_all", iteration::filter),
    ("list", "grep", iteration::filter),
    ("list", "reject grep_v", |m, a| iteration::select(m, a, false)),
    ("table environment text", "keys sections", collections::keys),
    ("table environment text", "values", collections::values),
    ("table environment text", "items entries", collections::entries),
    ("table environment", "sort sort_by to_a", collections::entries),
    (
        "table",
        "model_dump model_dump_json _asdict",
        |m, a| if a.named.is_empty() { same(m, a) } else { Object::Unknown },
    ),
    ("table environment", "get fetch pop", collections::get),
    ("table environment", "set setdefault", collections::set),
    ("table environment", "update set_defaults", collections::update),
    ("table environment", "copy to_h to_hash toObject merge", collections::to_table),
    ("table environment", "inspect to_json to_s", derived),
    ("table", "read", collections::load),
    ("table", "add_argument", command_line::add_argument),
    ("table", "add_subparsers", command_line::add_subparsers),
    ("table", "add_parser", command_line::add_parser),
    ("table", "add_argument_group add_mutually_exclusive_group", same),
    ("table", "parse_args", command_line::parse),
    ("table", "parse_known_args", |m, a| {
        let known = command_line::parse(m, a);
        m.heap.list([known, Object::Unknown], false)
    }),
];
