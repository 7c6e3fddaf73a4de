//! Redaction, dotenv files and `catchnet peek`.

use catchnet::dotenv;
use catchnet::redact::{MARK, redact};
use proptest::prelude::*;

use crate::machine::Machine;

/// Each `«…»` is a secret, and nothing else is.
const COMMANDS: &[&str] = &[
    "API_KEY=«abc123» npm start",
    "export GITHUB_TOKEN='«a b c»' && make",
    "PGPASSWORD=\"«p\\\"w»\" psql -h db",
    "env DB_PASSWORD_PROD=«x1» API_KEY_2=«x2» PASSWORD_FILE=/run/pw ./run; ls",
    "MYSQL_PWD=«pa\\ ss» mysql",
    "echo \"STRIPE_SECRET=«abc»\" >> .env",
    "docker run -e 'POSTGRES_PASSWORD=«a;b»' -p 5432:5432 postgres",
    "$env:OPENAI_API_KEY = \"«abc»\"",
    "python -c 'os.environ[\"API_KEY\"] = \"«abc»\"; connect(password=\"«def»\")'",
    "curl -H 'Authorization: «Bearer abc.def»' -H \"X-Api-Key: «k123»\" https://example.com",
    "curl -H \"Cookie: «a=1; b=2»\" -u «admin:hunter2» https://example.com",
    "curl -u«admin:hunter2» --user=«a:b» example.com",
    "curl -d '{\"user\": \"al\", \"password\": \"«hunter 2»\"}' example.com",
    "curl -d \"{\\\"token\\\":\\\"«abc»\\\"}\" example.com",
    "curl -d '{\"Authorization\": \"«Basic YWJj»\"}' example.com",
    "curl https://example.com/?key=«abc»&page=2",
    "curl 'https://example.com/?page=2&access_token=«abc»'",
    "curl https://hooks.slack.com/«services/T0/B0/abc» -d hi",
    "psql postgres://app:«p@ss»@db:5432/shop",
    "redis-cli -u redis://:«pw»@cache",
    "git clone https://«abc123»@example.com/a/b.git",
    "mysql -u root -p«hunter2» shop",
    "mysqldump -p'«a b»' --password=«c» shop | gzip > dump.gz && mkdir -p out",
    "tool --password «hunter2» --api-key «abc» --client-secret=«def» --verbose",
    "sshpass -p «hunter2» ssh host",
    "sshpass -p «hunter2» ssh -p 2222 host",
    "docker login -u al -p «hunter2» example.com",
    "some-tool -p«hunter2» && cc -pthread -pedantic-errors && find . -print0 && docker run -p8080:80 app",
    "docker login --password-stdin <<< «hunter2»",
    "PASSWORD=«\"a\"b» psql postgres://app:«a/b»@db/shop",
    "curl http://localhost:3000/@al https://example.com/@scope/name",
    "redis-cli -a «hunter2» ping",
    "redis-cli AUTH «swordfish»; redis-cli config set requirepass «swordfish»",
    "mysql.exe -h login -p«swordfish» && mysqlcheck -p«swordfish» shop",
    "curl https://example.com/login -u «al:swordfish»; curl -d via=ssh example.com -u «al:swordfish»",
    "mysqladmin -p«old» password «swordfish»",
    "sshpass -p «swordfish» scp -p notes.txt host:",
    "smbclient //nas/share -U «al%swordfish»; lftp -u «al,swordfish» host",
    "openssl enc -aes256 -k «swordfish» -in a; openssl req -keyout key.pem",
    "security unlock-keychain -p «swordfish» build.keychain",
    "echo «hunter2» | docker login --password-stdin",
    "echo «'hunter2'» | sudo -S apt update",
    "echo «root:hunter2» | chpasswd; echo -e «\"new\\nnew\"» | sudo passwd al; echo done | wc",
    "docker exec app sh -c 'echo «root:hunter2» | chpasswd && id'",
    "ssh host \"echo «'a|b'» | sudo -S reboot\"",
    "printf «%s aHVudGVy» | base64 -d |\n docker login --password-stdin",
    "(echo «new; echo new») | smbpasswd -s -a al; yes «new» | passwd al",
    "chpasswd <<< '«al:hunter2»'; sudo -S id <<<«hunter2»; wc <<< words",
    "echo ready || gh auth login; echo a | wc; docker login; echo a | tee src/login/b",
    "htpasswd -b /etc/nginx/users al «hunter2» 2>/dev/null && htpasswd -c users al",
    "docker run --entrypoint htpasswd httpd:2 -Bbn «al» «'a b'» > users",
    "sh -c 'htpasswd -cb users al \\\n  «hunter2»' && ls; htpasswd -nb al \"$PW\"",
    "htpasswd -b users al $(pick) && htpasswd -b users al \"$(pick it)\" # of al",
    "useradd -p $(openssl passwd -6 «hunter2») al; mosquitto_passwd -b users al «hunter2»",
    "rabbitmqctl -n node add_user al «hunter2»; rabbitmqctl set_user_tags al admin",
    "net user al «hunter2» /add; net user al /delete; wpa_passphrase home «hunter2»",
    "ConvertTo-SecureString «\"hunter2\"» -AsPlainText -Force",
    "redis-cli -h cache AUTH «al» «hunter2»; mc alias set s3 https://example.com «al» «hunter2»",
    "cargo login «abc»; cargo test login flow; vault operator unseal «abc»; ngrok config add-authtoken «abc»",
    "pulumi config set db «hunter2» --secret; pulumi config set region eu",
    "sqlplus -S scott/«p@ss»@db:1521/shop @sql/a.sql; sqlplus / as sysdba",
    "git config --global github.token «abc»; nmcli dev wifi connect home password «hunter2»",
    "snmpwalk -v2c -c «hunter2» host; ldappasswd -w «old» -s «new»; dotnet nuget push a.nupkg -k «abc»",
    "'tool' '--password' '«hunter2»' '--token' '--verbose'; 'htpasswd' '-nb' 'al' «'hunter2'»",
    "python -c \"run(['sshpass', '-p', '«hunter2»', 'ssh', 'host'])\"; grep 'password' 'a.txt'",
    "gh secret set NPM_TOKEN --body «abc»",
    "aws configure set aws_secret_access_key «abc/def»",
    "npm config set //example.com/:_authToken «abc»",
    "openssl enc -pass «pass:abc» -in a",
    "psql -c \"ALTER USER al WITH PASSWORD '«abc»'\"",
    "mysql -e \"CREATE USER al IDENTIFIED BY '«abc»'\"",
    "echo «ghp_0123456789abcdefABCDEF» «AKIAIOSFODNN7EXAMPLE» «sk-ant-api03-0123456789abcdef»",
    "verify «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»",
    "echo '-----BEGIN RSA PRIVATE KEY-----«\nMIIE\nabc==\n»-----END RSA PRIVATE KEY-----' > k",
    "echo '-----BEGIN PRIVATE KEY-----«\nMIIE cut short»",
    "PASSWORD='«$abc»' TOKEN=\"«$2b$10$abc»\" run",
    "TOKEN=$(gh auth token) API_KEY=\"$KEY\" SECRET=${OTHER} run",
    "curl -H \"Authorization: Bearer $TOKEN\" https://al:$PASS@example.com",
    "mkdir -p build && cp -pr a b && ssh -p 22 git@example.com",
    "mysql -u root -p shop",
    "git clone ssh://git@example.com/a.git && git commit -m 'Fix the password reset'",
    "grep -rn token src/ | sort --key=2 && cargo test auth::token::parses",
    "llm --max-tokens 100 --no-password --token-file t.txt && [ \"$token\" == x ]",
    "echo $npm_config_registry sk-learn-is-a-python-library-name",
    "echo \"$TOKEN\" | gh auth login --with-token",
];

#[test]
fn secrets_are_redacted_and_the_rest_is_kept() {
    let wrong = COMMANDS.iter().filter_map(|marked| {
        let parts = marked.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(index, part)| if index % 2 == 1 { MARK } else { part }).collect();
        let found = redact(&marked.replace(['«', '»'], ""));
        (found != expected).then(|| format!("{marked}\n{found}\n"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn mixed(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces = Vec::from_iter(pieces.split('¦'));
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_before_a_token_hides_it(
        before in mixed("TOKEN¦=¦:¦ ¦\"¦'¦\\¦é¦\n¦|¦echo ¦mysql ¦-p¦curl ¦-u¦https://¦@¦$¦-----BEGIN¦-----¦-----END¦Cookie¦login¦--with-token¦<<<¦(¦) |¦htpasswd -nb ¦sqlplus ¦/¦x"),
    ) {
        let token = "ghp_0123456789abcdefABCDEF";
        let redacted = redact(&format!("{before} {token}"));
        prop_assert!(!redacted.contains(token), "{redacted}");
    }

    #[test]
    fn masking_shows_no_part_of_a_quoted_value(value in mixed("hidden¦HIDDEN_=¦=¦\n¦\r\n¦#¦ ¦é¦'¦\\\"¦\\\\¦export ¦-----END")) {
        prop_assert_eq!(dotenv::masked(&format!("A=\"x{value}\"\nB=1\n")), "A=********\nB=********\n");
    }
}

#[test]
fn dotenv_values_are_read_as_written() {
    let text =
        "\u{feff}# note\r\nexport A=1 # one\r\nB = 'x # y'\r\n\r\nC=\"a\\\"b\\n\"\r\nD=\r\nE=a#b=c\r\nexported=2";
    let entries = Vec::from_iter(dotenv::entries(text).into_iter().map(|entry| entry.name + "→" + &entry.value));
    assert_eq!(entries, ["A→1", "B→x # y", "C→a\"b\n", "D→", "E→a#b=c", "exported→2"]);
    assert!(dotenv::has_only_one_line_values(text));
}

#[test]
fn values_that_span_lines_are_masked_whole() {
    let values = [
        "\"one\nTWO=2\"",
        "'one\r\nTWO=2'",
        "`one\nTWO=2`",
        "\"\"\"\nTWO=\"2\"\n\"\"\"",
        "one\\\nTWO=2",
        "-----BEGIN KEY-----\nMIIE\nABC=\n-----END KEY-----",
        "c2VjcmV0\nYWJjZA==",
        "c2VjcmV0\nYWJjZGU=",
        "{\n  \"key\": \"a=b\"\n}",
    ];
    for value in values {
        let text = format!("KEY={value}\nNEXT=\n");
        assert_eq!(dotenv::masked(&text), "KEY=********\nNEXT=\n", "{value}");
        assert!(!dotenv::has_only_one_line_values(&text), "{value}");
    }
    assert_eq!(dotenv::masked("KEY=\"never closed\nTWO=2\n"), "KEY=********\n");
}

#[test]
fn peek_shows_names_and_refuses_other_files() {
    let machine = Machine::new();
    machine.write("project/prod.env", "# OLD=swordfish\nexport TOKEN=swordfish\nEMPTY=\n");
    assert_eq!(machine.run(&["peek", "prod.env"]).out, "TOKEN=********\nEMPTY=\n");

    machine.write("project/token.txt", "swordfish=1\n");
    machine.write("project/.env.json", "{\"swordfish\": 1}\n");
    machine.write(crate::machine::USER_POLICY, r#"{"secret_protection": {"deny_paths": ["prod.env"]}}"#);
    let refusals = [
        ("token.txt", "not a dotenv file"),
        (".env.json", "not a dotenv file"),
        ("prod.env", "off limits"),
        (".env.missing", "Failed to read"),
        ("src", "not a regular file"),
    ];
    for (file, reason) in refusals {
        let ran = machine.run(&["peek", file]);
        assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""), "{file}");
        assert!(ran.err.contains(reason) && !ran.err.contains("swordfish"), "{}", ran.err);
    }
}
