//! The administration tools of databases, and the clients of stores and queues that have no SQL.

use super::tool::tools;
use crate::analysis::Analysis;
use crate::languages::sql::stores::{cypher_wipe, mongo_wipe, redis_wipe};
use crate::path;
use crate::programs::options::Options;
use crate::programs::{Call, Table};
use crate::rules::data::{MONGO, NEO4J, REDIS};
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};

pub const PROGRAMS: Table = &[
    ("mongosh mongo", mongo),
    // These print statements that empty every table, which a client may be fed.
    ("pg_dump pg_dumpall manage.py django-admin", |analysis, call| {
        let options = call.options("-h -p -U -d -f -n -t -F");
        if options.find("-c|--clean !-f|--file !shell|shell_plus, sqlflush").is_some() {
            analysis.print(Stream::line(format!("TRUNCATE {HOLE};").into()));
        }
    }),
    ("cypher-shell", |analysis, call| {
        let options = call.options("-f --file");
        let files = options.values("-f --file").map(|file| analysis.read_text(file));
        let code =
            Vec::from_iter(files.chain([analysis.text(&analysis.peek_input())]).chain(options.after(0).to_vec()));
        code.iter().filter_map(|code| cypher_wipe(code.sketch())).for_each(|wipe| analysis.breach(NEO4J, wipe));
    }),
    ("redis-cli valkey-cli keydb-cli iredis", redis),
    ("nc ncat netcat telnet", |analysis, call| {
        if call.arguments.contains(&"6379".into()) {
            piped_wipe(analysis).into_iter().for_each(|wipe| analysis.breach(REDIS, wipe));
        }
    }),
];

pub const TOOLS: Table = tools! {
    "dropdb pg_dropcluster" POSTGRES valued: "-h -p -U" => "!-V|--version";
    "pg_restore" POSTGRES valued: "-h -p -U -d -f -j -n -t -F -L", previews: "-l --list" => "-c|--clean -d|--dbname";
    "mysqladmin mariadb-admin" MYSQL valued: "-h -u -P -S -p?" => "drop";
    "sqlite-utils" SQLITE => "drop-table";
    "mongorestore mongoimport" MONGO valued: "-h -d -c -u -p", previews: "--dryRun" => "--drop";
    "atlas" MONGO => "cluster|clusters|project|projects|deployment|deployments delete|rm";
    "nodetool" CASSANDRA valued: "-h" => "clearsnapshot --all";
    "etcdctl" ETCD => "del --prefix|--from-key, rm -r|--recursive";
    "ldapdelete" LDAP valued: "-D -w -H -h -f -y", previews: "-n" => "-r";
    "consul" CONSUL has_word_options: true => "kv delete -recurse";
    "vault" VAULT has_word_options: true => "secrets disable, kv destroy, kv metadata delete";
    "nats" NATS => "stream|str|s purge !--subject|--keep|--seq, stream|str|s rm|delete|del";
    "kafka-topics kafka-topics.sh" KAFKA => "--delete";
    "kafka-delete-records kafka-delete-records.sh" KAFKA => "--offset-json-file";
    "rpk confluent" KAFKA => "... topic|cluster delete, topic trim|trim-prefix";
    "rabbitmqctl" RABBITMQ valued: "-n -p" => "reset|force_reset|delete_vhost|delete_queue|purge_queue";
    "rabbitmqadmin" RABBITMQ valued: "-H -u -p -V" => "delete|purge queue|vhost, queues|vhosts delete|purge";
    "influx" INFLUX has_word_options: true, valued: "-execute" => "bucket|org delete, delete !-p|-predicate, -execute=drop*";
};

/// What stands for the names in a listing of every key, so that deleting them can be told from deleting a few.
const EVERY_KEY: &str = "every-key:\0";

fn mongo(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--eval -f --file -u -p --host --port --username --password");
    if options.only_shows() {
        return;
    }
    let scripts = options.operands.iter().filter(|word| listed("js mongodb", path::extension(word.sketch())));
    let mut code: Vec<_> = options.values("-f --file").chain(scripts).map(|file| analysis.read_text(file)).collect();
    code.extend(options.values("--eval").cloned());
    if code.is_empty() {
        code.push(analysis.take_input_text());
    }
    code.iter().filter_map(|code| mongo_wipe(code.sketch())).for_each(|wipe| analysis.breach(MONGO, wipe));
}

fn redis(analysis: &mut Analysis, call: &Call) {
    let valued = "-h -p -s -a -u -n -r -i -d -t --user --pass --pattern --count --cacert --cacertdir --cert --key --sni
        --cluster --eval --rdb";
    let options = Options::leading(call.arguments, valued);
    // `--cluster call` names a node before the command.
    let command = options.after(usize::from(options.has("--cluster")));
    let (verb, keys) = (options.word(0).to_lowercase(), options.after(1));
    let is_everything = |pattern: &Value| pattern == "*";
    if options.asks_for_help() {
        return;
    } else if options.has("--scan") && options.value("--pattern").is_none_or(is_everything)
        || verb == "keys" && keys.first().is_some_and(is_everything)
    {
        return analysis.print(Stream::line(EVERY_KEY.into()));
    }
    let wipe = match options.value("--eval") {
        Some(file) => redis_wipe(["eval"].into_iter().chain(analysis.read_text(file).sketch().split_whitespace())),
        None if command.is_empty() => piped_wipe(analysis),
        None if listed("del unlink", &verb) && keys.iter().any(|key| key == EVERY_KEY) => Some("DEL of every key"),
        None => redis_wipe(command.iter().flat_map(|word| word.sketch().split_whitespace())),
    };
    wipe.into_iter().for_each(|wipe| analysis.breach(REDIS, wipe));
}

fn piped_wipe(analysis: &Analysis) -> Option<&'static str> {
    analysis.text(&analysis.peek_input()).sketch().lines().find_map(|line| redis_wipe(line.split_whitespace()))
}
