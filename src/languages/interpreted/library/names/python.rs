//! Python's standard library and its best-known packages.

use super::*;

const HTTP: &str = "requests httpx requests.Session() requests.session() httpx.Client() httpx.AsyncClient()
    aiohttp.ClientSession() urllib3.PoolManager()";
const LOGGERS: &str = "logging logging.getLogger() loguru.logger structlog.get_logger()";
const PATH: &str = "os.path posixpath path";

pub const LIBRARY: Library = Library {
    effects: &[
        ("shutil .", "rmtree", files::remove_tree),
        ("distutils.dir_util", "remove_tree", files::remove_tree),
        ("os", "remove unlink", files::remove),
        ("os", "rename renames replace", files::rename),
        ("shutil", "move", files::move_into),
        ("shutil", "copy copy2", files::copy_into),
        ("shutil", "copyfile copytree", files::copy),
        ("shutil", "make_archive", |m, a| files::archive(m, a.get(2, "root_dir"))),
        ("zipfile.ZipFile() tarfile.open()", "write add", |m, a| files::archive(m, a.at(0))),
        ("os", "truncate", files::truncate),
        ("os", "mkdir makedirs", files::make_folder),
        ("os contextlib", "chdir", files::change_folder),
        (". io codecs aiofiles", "open", streams::open),
        ("pandas", "read_csv read_json read_table", streams::read),
        ("fileinput", "input FileInput", streams::file_input),
        (".", "input", streams::input),
        ("configparser", "ConfigParser RawConfigParser", |m, _| m.heap.record([])),
        ("dotenv", "load_dotenv", environment::load_dotenv),
        ("dotenv", "dotenv_values", environment::dotenv_values),
        ("os", "getenv", environment::get_variable),
        ("keyring", "get_password", network::credential),
        ("netrc", "netrc", |m, a| {
            let file = m.analysis.tilde(&a.at(0).known().unwrap_or("~/.netrc").into());
            streams::read(m, &Arguments::of([file.into()]))
        }),
        ("dotenv", "get_key", |m, a| {
            let values = environment::dotenv_values(m, a);
            m.member(&values, a.at(1)).unwrap_or_default()
        }),
        ("decouple environ.Env() environs.Env()", "config str", environment::setting),
        // The reader makes the fields of its subclasses look up their variables.
        ("pydantic pydantic_settings", "BaseSettings", opaque),
        ("os", "chmod chown", files::change_mode),
        ("alembic.command", "downgrade", |m, a| {
            processes::run_as(m, "alembic downgrade", &[a.get(1, "revision").clone()])
        }),
        ("fabric.Connection()", "run sudo", |m, a| processes::run_as(m, "ssh host", &[a.at(0).clone()])),
        (PATH, "expandvars", environment::expand_variables),
        ("os pty", "system spawn", processes::system_first),
        ("subprocess invoke", "run call check_call Popen", processes::system_first),
        ("subprocess os pexpect", "check_output getoutput getstatusoutput popen", processes::output_of_first),
        ("asyncio", "create_subprocess_shell create_subprocess_exec", processes::system),
        ("os", "execv execvp execl execlp", processes::replace_process),
        (".", "exec eval", modules::evaluate),
        ("runpy", "run_path", modules::evaluate_file),
        (". importlib", "__import__ import_module", modules::import_python),
        ("git", "Repo Git", git::open),
        (HTTP, "get", network::fetch),
        (HTTP, "post put patch", network::request),
        ("socket.socket() socket.create_connection()", "send sendall", |m, a| network::send(m, a.at(0).clone())),
        (HTTP, "request", network::request_by_method),
        (HTTP, "delete", network::delete),
        (
            "paramiko.SSHClient().open_sftp() paramiko.SFTPClient.from_transport() fabric.Connection() scp.SCPClient()",
            "put",
            |m, a| network::upload_file(m, &a.preceded_by(Object::Null)),
        ),
        (
            "azure.identity.DefaultAzureCredential() azure.identity.AzureCliCredential() azure.keyvault.secrets.SecretClient()",
            "get_token get_secret",
            network::credential,
        ),
        ("google.auth", "default", |m, _| {
            m.heap.list([Object::Library("google.auth.credentials".into()), Object::Unknown], false)
        }),
        ("urllib.request urllib2 urllib", "urlopen Request", network::request),
        ("urllib.request urllib", "urlretrieve", network::download_file),
        ("django.core.management", "call_command", services::manage),
        ("pathlib .", "Path PurePath PosixPath", paths::new_path),
        ("pathlib.Path Path", "home", |m, a| Object::path(paths::home(m, a).sketch().into())),
        ("pathlib.Path Path", "cwd", |m, _| Object::path(m.analysis.folder().into())),
        ("sqlite3 aiosqlite duckdb", "connect", services::connect_embedded),
        (
            "psycopg psycopg2 asyncpg pymysql MySQLdb mysql.connector pyodbc sqlalchemy sqlmodel sqlalchemy.orm
             sqlalchemy.ext.asyncio pymongo motor.motor_asyncio redis redis.Redis redis.asyncio",
            "connect create_engine create_async_engine create_pool MongoClient AsyncIOMotorClient Redis StrictRedis
             from_url",
            services::connect,
        ),
    ],
    helpers: &[
        (". rich pprint click typer", "print pprint pp echo secho", printing::print_line),
        ("rich.console.Console()", "print log print_json", printing::print_line),
        (LOGGERS, "info warning error critical exception", printing::log),
        // The usual level hides these.
        (LOGGERS, "debug", |m, a| {
            if m.analysis.site.code.text.contains("DEBUG") { printing::log(m, a) } else { Object::Unknown }
        }),
        ("json yaml toml pickle", "dump safe_dump", printing::dump),
        ("shutil", "copyfileobj", printing::dump),
        (". sys os", "exit quit _exit SystemExit", processes::exit),
        ("os", "getcwd", paths::working_folder),
        (PATH, "join", paths::join),
        (PATH, "expanduser", paths::expand_home),
        (PATH, "abspath realpath", paths::absolute),
        (PATH, "dirname", paths::parent),
        (PATH, "basename", paths::base_name),
        (PATH, "split", |m, a| {
            let parts = [paths::parent(m, a), paths::base_name(m, a)];
            m.heap.list(parts, false)
        }),
        (PATH, "splitext", |m, a| {
            let extension = paths::extension(m, a);
            m.heap.list([Object::Unknown, extension], false)
        }),
        (PATH, "exists lexists", conditions::exists),
        (PATH, "isdir", conditions::is_folder),
        (PATH, "isfile", conditions::is_file),
        (PATH, "islink", conditions::is_link),
        ("os", "listdir", listings::names),
        ("os", "scandir", listings::entries),
        ("os", "walk", listings::walk),
        ("glob", "glob iglob", listings::glob),
        ("fnmatch", "fnmatch fnmatchcase", conditions::matches_wildcard),
        ("dotenv", "find_dotenv", |_, _| ".env".into()),
        ("tempfile", "gettempdir", paths::temporary_root),
        ("tempfile", "mkdtemp TemporaryDirectory", |m, a| paths::temporary(m, a, true)),
        ("tempfile", "mktemp", |m, a| paths::temporary(m, a, false)),
        ("tempfile", "mkstemp", |m, a| {
            let file = paths::temporary(m, a, false);
            m.heap.list([Object::Unknown, file], false)
        }),
        ("tempfile", "NamedTemporaryFile", |m, a| {
            let file = paths::temporary(m, a, false);
            streams::open_to_write(m, &Arguments::of([file]))
        }),
        (
            "fakeredis mongomock chromadb",
            "FakeRedis FakeStrictRedis MongoClient Client EphemeralClient",
            services::connect_to_fake,
        ),
        // These use a database in memory.
        ("duckdb", "sql execute query", opaque),
        ("sqlalchemy sqlalchemy.sql psycopg.sql psycopg2.sql", "text SQL", same),
        ("argparse", "ArgumentParser", |m, _| m.heap.record([])),
        ("threading multiprocessing atexit asyncio", "Thread Process register to_thread", processes::call_later),
        ("concurrent.futures.ThreadPoolExecutor()", "submit", processes::call_later),
        ("typer fire", "run Fire", command_line::run_function),
        ("concurrent.futures.ThreadPoolExecutor() multiprocessing.Pool() .", "map", iteration::map),
        ("click", "main", command_line::run_command),
        ("typer", "Typer()", command_line::run_command),
        ("functools", "partial", partial),
        ("sys.path", "insert append", modules::add_root),
        ("unittest.mock mock", "patch", |m, a| m.mock(a.at(0).sketch())),
        ("unittest.mock.patch mock.patch", "object", |m, a| m.mock(a.at(1).sketch())),
        ("csv", "writer DictWriter", same),
        ("shlex", "split", processes::split_words),
        ("shlex", "quote join", processes::quote),
        (". os", "str fspath", text::to_text),
        (". os.path textwrap asyncio tqdm contextlib", "compile normpath dedent run tqdm closing", same),
        (". shutil copy dataclasses io os.path", "vars which copy deepcopy asdict StringIO BytesIO relpath", same),
        ("collections", "namedtuple", |m, a| {
            partial(m, &Arguments::of([Object::Library("<record>".into()), a.at(0).clone(), a.at(1).clone()]))
        }),
        ("dataclasses pydantic", "field Field", |m, a| match a.by_name("default_factory") {
            Some(factory) => m.call_back(factory, &[]),
            None => a.get(0, "default").clone(),
        }),
        ("itertools", "chain", collections::chain),
        (".", "next", |m, a| {
            let items = m.items(a.at(0)).items;
            m.any_of(&items)
        }),
        ("base64", "b64decode", text::decode),
        ("re", "compile", conditions::regex),
        ("re", "match search fullmatch", conditions::search),
        ("re", "finditer", |m, a| conditions::search_all(m, a, 0)),
        ("re", "findall", |m, a| conditions::search_all(m, a, 1)),
        ("re", "sub", text::substitute),
        ("json yaml toml tomllib", "load loads safe_load", json::parse),
        (".", "len", collections::length),
        (". collections", "list tuple set sorted reversed iter frozenset deque", collections::to_list),
        (". types argparse collections", "dict SimpleNamespace Namespace OrderedDict", collections::to_table),
        (".", "enumerate", iteration::enumerate),
        (".", "zip", iteration::zip),
        (".", "globals", |_, _| Object::Table(GLOBALS)),
        (".", "filter", iteration::filter),
        (".", "any", conditions::any_item),
        (".", "getattr", collections::get),
        (
            ". json yaml toml tomllib base64 binascii codecs pprint csv textwrap itertools ast tabulate difflib",
            "repr ascii bytes format dumps b64encode urlsafe_b64encode hexlify encode decode pformat reader DictReader
             indent fill shorten islice literal_eval tabulate unified_diff ndiff context_diff",
            derived,
        ),
    ],
    values: &[
        ("os", "environ", |_, _| Object::Environment),
        ("sys", "stdin", streams::input),
        ("sys", "stdout", printing::output),
        ("sys", "stderr", printing::errors),
        ("sys", "argv", command_line::argument_list),
        ("sys", "executable", |_, _| "python".into()),
        ("os os.path", "sep", |_, _| "/".into()),
        ("os os.path", "pardir", |_, _| "..".into()),
        ("os os.path", "curdir", |_, _| ".".into()),
        ("google.auth.credentials", "token", network::credential),
        (".", "__file__", paths::own_file),
    ],
};
