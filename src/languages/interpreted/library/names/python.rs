//! Python's standard library and its best-known packages.

use super::*;

const HTTP: &str = "requests httpx requests.Session() requests.session() httpx.Client() httpx.AsyncClient()
    aiohttp.ClientSession() urllib3.PoolManager()";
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
        ("fileinput", "input", streams::named_inputs),
        (".", "input", streams::input),
        ("configparser", "ConfigParser RawConfigParser", |m, _| m.heap.record([])),
        ("dotenv", "load_dotenv", environment::load_dotenv),
        ("dotenv", "dotenv_values", environment::dotenv_values),
        ("os", "getenv", environment::get_variable),
        ("keyring", "get_password", |_, _| network::token("keyring.get_password")),
        ("netrc", "netrc", |m, a| {
            let file = m.analysis.tilde(&a.at(0).known().unwrap_or("~/.netrc").into());
            streams::read(m, &Arguments::of([file.into()]))
        }),
        ("dotenv", "get_key", |m, a| {
            let values = environment::dotenv_values(m, a);
            m.member(&values, a.at(1)).unwrap_or_default()
        }),
        ("decouple environ.Env() environs.Env()", "config str", environment::setting),
        ("os", "chmod chown", files::change_mode),
        ("alembic.command", "downgrade", |m, a| processes::run_as(m, "alembic downgrade", a.get(1, "revision"))),
        ("fabric.Connection()", "run sudo", |m, a| processes::run_as(m, "ssh host", a.at(0))),
        (PATH, "expandvars", environment::expand_variables),
        ("os pty", "system spawn", processes::system_first),
        ("subprocess", "run call check_call Popen", processes::system_first),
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
        (HTTP, "request", |m, a| network::request(m, &a.without_first())),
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
        (". rich pprint click typer", "print pprint pp echo", printing::print_line),
        ("logging logging.getLogger() loguru.logger", "info warning error critical exception", printing::log),
        ("json yaml toml pickle", "dump safe_dump", printing::dump),
        ("shutil", "copyfileobj", printing::dump),
        (". sys os", "exit quit _exit SystemExit", processes::exit),
        ("os", "getcwd", paths::working_folder),
        (PATH, "join", paths::join),
        (PATH, "expanduser", paths::expand_home),
        (PATH, "abspath realpath", paths::absolute),
        (PATH, "dirname", paths::parent),
        (PATH, "basename", paths::base_name),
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
        ("fakeredis mongomock", "FakeRedis FakeStrictRedis MongoClient", services::connect_to_fake),
        ("sqlalchemy sqlalchemy.sql psycopg.sql psycopg2.sql", "text SQL", same),
        ("argparse", "ArgumentParser", |m, _| m.heap.record([])),
        ("threading multiprocessing atexit asyncio", "Thread Process register to_thread", processes::call_later),
        ("concurrent.futures.ThreadPoolExecutor()", "submit", processes::call_later),
        ("typer fire", "run Fire", command_line::run_function),
        ("concurrent.futures.ThreadPoolExecutor() multiprocessing.Pool() .", "map", collections::map),
        ("click", "main", command_line::run_command),
        ("typer", "Typer()", command_line::run_command),
        ("functools", "partial", partial),
        ("sys.path", "insert append", modules::add_root),
        ("unittest.mock mock", "patch", |m, a| m.mock(a.at(0).sketch())),
        ("unittest.mock.patch mock.patch", "object", |m, a| m.mock(a.at(1).sketch())),
        ("shlex", "split", processes::split_words),
        ("shlex", "quote", processes::quote),
        (". os", "str fspath", text::to_text),
        (". os.path textwrap asyncio tqdm contextlib", "compile normpath dedent run tqdm closing", same),
        (". shutil copy dataclasses io os.path", "vars which copy deepcopy asdict StringIO BytesIO relpath", same),
        ("shlex", "join", |m, a| {
            let words: Vec<_> = m.flattened(&a.positional).iter().map(|word| m.text(word).quoted()).collect();
            crate::value::Value::join(&words, " ").into()
        }),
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
        ("re", "match search fullmatch findall finditer", conditions::search),
        ("re", "sub", text::substitute),
        ("json yaml toml tomllib", "load loads safe_load", json::parse),
        (".", "len", collections::length),
        (". collections", "list tuple set sorted reversed iter frozenset deque", collections::to_list),
        (". types argparse collections", "dict SimpleNamespace Namespace OrderedDict", collections::to_table),
        (".", "enumerate", collections::enumerate),
        (".", "zip", collections::zip),
        (".", "globals", |_, _| Object::Table(GLOBALS)),
        (".", "filter", collections::filter),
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
        (".", "__file__", paths::own_file),
    ],
};
