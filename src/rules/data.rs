//! Rules about data held by services. Each tool has its own, so that one can be switched off alone.

const WIPE: &str = "destroy data, with {}";
const VOLUMES: &str = "destroy the data in container volumes, with {}";
const TEAR_DOWN: &str = "tear down infrastructure and the data in it, with {}";
const HOSTED: &str = "destroy hosted data, with {}";

const ASK: &str = "Ask the user to run it.";
const ROWS: &str = "Delete only the rows that you mean, with a WHERE, or ask the user to run it.";
const FILTER: &str = "Delete only the entries that you mean, or ask the user to run it.";
const MIGRATE: &str = "Apply a new migration, or ask the user to reset the database.";
const KEEP_VOLUMES: &str = "Remove only the containers and keep their volumes, or ask the user to run it.";
const PLAN: &str = "Show what would go with plan -destroy, and ask the user to run it.";

rules! {
    // Databases and queues.
    SQL_DRIVER "data.sql-driver" Standard: WIPE, FILTER,
        blocks "python3 -c 'import redis; redis.Redis().flushall()'",
        allows "python3 -c 'import redis; redis.Redis().ping()'";
    TYPED "data.typed-statement" Standard: WIPE, ROWS, blocks "", allows "";
    POSTGRES "data.postgres" Standard: WIPE, ROWS,
        blocks "psql -c 'DROP TABLE users'", allows "psql -c 'DELETE FROM users WHERE id = 7'";
    MYSQL "data.mysql" Standard: WIPE, ROWS,
        blocks "mysql -e 'TRUNCATE orders'", allows "mysql -e 'SELECT TRUNCATE(1.25, 1)'";
    SQLITE "data.sqlite" Standard: WIPE, ROWS,
        blocks "sqlite3 app.db 'DELETE FROM jobs'", allows "sqlite3 :memory: 'DELETE FROM jobs'";
    DUCKDB "data.duckdb" Standard: WIPE, ROWS,
        blocks "duckdb app.duckdb 'DROP TABLE t'", allows "duckdb -c 'DROP TABLE t'";
    CLICKHOUSE "data.clickhouse" Standard: WIPE, ROWS,
        blocks "clickhouse-client -q 'DROP TABLE t'", allows "clickhouse-client -q 'SHOW TABLES'";
    SQL_SERVER "data.sql-server" Standard: WIPE, ROWS,
        blocks "sqlcmd -Q 'DROP TABLE t'", allows "sqlcmd -Q 'DROP TABLE #t'";
    ORACLE "data.oracle" Standard: WIPE, ROWS,
        blocks "sqlplus app <<< 'DROP TABLE t;'", allows "sqlplus app <<< 'DROP VIEW v;'";
    CASSANDRA "data.cassandra" Standard: WIPE, ROWS,
        blocks "cqlsh -e 'DROP KEYSPACE app'", allows "cqlsh -e 'DESCRIBE KEYSPACES'";
    WAREHOUSE "data.warehouse" Standard: WIPE, ROWS,
        blocks "snowsql -q 'DROP SCHEMA raw'", allows "snowsql -q 'SHOW SCHEMAS'";
    MONGO "data.mongodb" Standard: WIPE, FILTER,
        blocks "mongosh --eval 'db.users.drop()'", allows "mongosh --eval 'db.users.dropIndexes()'";
    REDIS "data.redis" Standard: WIPE, FILTER, blocks "redis-cli FLUSHALL", allows "redis-cli DEL session:1";
    NEO4J "data.neo4j" Standard: WIPE, FILTER,
        blocks "cypher-shell 'MATCH (n) DETACH DELETE n'", allows "cypher-shell 'MATCH (n {id: 7}) DETACH DELETE n'";
    ETCD "data.etcd" Standard: WIPE, FILTER, blocks "etcdctl del --prefix /", allows "etcdctl del /app/lock";
    CONSUL "data.consul" Standard: WIPE, FILTER, blocks "consul kv delete -recurse app", allows "consul kv delete app/lock";
    VAULT "data.vault" Standard: WIPE, ASK, blocks "vault secrets disable kv", allows "vault kv delete kv/old";
    NATS "data.nats" Standard: WIPE, ASK, blocks "nats stream purge ORDERS", allows "nats stream info ORDERS";
    INFLUX "data.influxdb" Standard: WIPE, ASK, blocks "influx bucket delete -n metrics", allows "influx bucket list";
    ELASTICSEARCH "data.elasticsearch" Standard: "empty or delete the search index {}", FILTER,
        blocks "curl -X DELETE localhost:9200/logs", allows "curl -X DELETE localhost:9200/logs/_doc/1";
    HTTP_STORE "data.http-store" Standard: "delete the collection, index or database {}", FILTER,
        blocks "curl -X DELETE localhost:6333/collections/docs", allows "curl -X DELETE localhost:7700/indexes/a/documents/1";
    LDAP "data.ldap" Standard: WIPE, FILTER, blocks "ldapdelete -r ou=people,dc=acme", allows "ldapdelete uid=old,dc=acme";
    KAFKA "data.kafka" Standard: WIPE, ASK, blocks "kafka-topics --delete --topic orders", allows "kafka-topics --list";
    RABBITMQ "data.rabbitmq" Standard: WIPE, ASK, blocks "rabbitmqctl reset", allows "rabbitmqctl list_queues";

    // ORMs and migration tools.
    PRISMA "data.prisma" Standard: WIPE, MIGRATE, blocks "prisma migrate reset", allows "prisma migrate deploy";
    DRIZZLE "data.drizzle" Standard: WIPE, MIGRATE, blocks "drizzle-kit push --force", allows "drizzle-kit migrate";
    SEQUELIZE "data.sequelize" Standard: WIPE, MIGRATE, blocks "sequelize db:drop", allows "sequelize db:migrate:undo";
    TYPEORM "data.typeorm" Standard: WIPE, MIGRATE, blocks "typeorm schema:drop", allows "typeorm migration:run";
    MIKRO_ORM "data.mikro-orm" Standard: WIPE, MIGRATE,
        blocks "mikro-orm schema:drop --run", allows "mikro-orm schema:drop --dump";
    KNEX "data.knex" Standard: WIPE, MIGRATE, blocks "knex migrate:rollback --all", allows "knex migrate:rollback";
    ADONIS "data.adonis" Standard: WIPE, MIGRATE, blocks "node ace migration:fresh", allows "node ace migration:run";
    RAILS "data.rails" Standard: WIPE, MIGRATE, blocks "rails db:reset", allows "RAILS_ENV=test rails db:reset";
    DJANGO "data.django" Standard: WIPE, MIGRATE, blocks "python manage.py flush", allows "python manage.py sqlflush";
    ALEMBIC "data.alembic" Standard: WIPE, MIGRATE, blocks "alembic downgrade base", allows "alembic downgrade -1";
    LARAVEL "data.laravel" Standard: WIPE, MIGRATE, blocks "php artisan migrate:fresh", allows "php artisan migrate";
    DOCTRINE "data.doctrine" Standard: WIPE, MIGRATE,
        blocks "bin/console doctrine:schema:drop --force", allows "bin/console doctrine:schema:drop --dump-sql";
    WORDPRESS "data.wordpress" Standard: WIPE, ASK, blocks "wp db reset --yes", allows "wp db export";
    DRUSH "data.drush" Standard: WIPE, ASK, blocks "drush sql:drop", allows "drush sql:dump";
    ECTO "data.ecto" Standard: WIPE, MIGRATE, blocks "mix ecto.drop", allows "mix ecto.migrate";
    DIESEL "data.diesel" Standard: WIPE, MIGRATE, blocks "diesel database reset", allows "diesel migration run";
    SQLX "data.sqlx" Standard: WIPE, MIGRATE, blocks "sqlx database drop", allows "sqlx database create";
    SEA_ORM "data.sea-orm" Standard: WIPE, MIGRATE, blocks "sea-orm-cli migrate fresh", allows "sea-orm-cli migrate up";
    ENTITY_FRAMEWORK "data.entity-framework" Standard: WIPE, MIGRATE,
        blocks "dotnet ef database drop", allows "dotnet ef database update";
    FLYWAY "data.flyway" Standard: WIPE, MIGRATE, blocks "flyway clean", allows "flyway migrate";
    LIQUIBASE "data.liquibase" Standard: WIPE, MIGRATE, blocks "liquibase drop-all", allows "liquibase update";
    GOOSE "data.goose" Standard: WIPE, MIGRATE, blocks "goose reset", allows "goose down";
    DBMATE "data.dbmate" Standard: WIPE, MIGRATE, blocks "dbmate drop", allows "dbmate rollback";
    GOLANG_MIGRATE "data.golang-migrate" Standard: WIPE, MIGRATE,
        blocks "migrate -database pg://db drop", allows "migrate -database pg://db down 1";
    PAYLOAD "data.payload" Standard: WIPE, MIGRATE, blocks "payload migrate:fresh", allows "payload migrate";
    DB_MIGRATE "data.db-migrate" Standard: WIPE, MIGRATE, blocks "db-migrate reset", allows "db-migrate down";
    PHINX "data.phinx" Standard: WIPE, MIGRATE, blocks "phinx rollback -t 0", allows "phinx rollback";
    AIRFLOW "data.airflow" Standard: WIPE, MIGRATE, blocks "airflow db reset", allows "airflow db migrate";
    ATLAS "data.atlas" Standard: WIPE, MIGRATE, blocks "atlas schema clean", allows "atlas schema inspect";

    // Volumes and the machine.
    DOCKER "data.docker" Standard: VOLUMES, KEEP_VOLUMES, blocks "docker compose down -v", allows "docker compose down";
    PODMAN "data.podman" Standard: VOLUMES, KEEP_VOLUMES, blocks "podman volume prune", allows "podman image prune";
    KUBERNETES "data.kubernetes" Standard: "delete Kubernetes objects that hold data: {}",
        "Delete only the workloads, by name, or ask the user to run it.",
        blocks "kubectl delete namespace staging", allows "kubectl delete pod api-0";
    LVM "data.lvm" Standard: WIPE, ASK, blocks "lvremove vg0/data", allows "lvremove --test vg0/data";
    ZFS "data.zfs" Standard: WIPE, ASK, blocks "zfs destroy tank/data", allows "zfs destroy -n tank/data";
    BTRFS "data.btrfs" Standard: WIPE, ASK,
        blocks "btrfs subvolume delete /srv/data", allows "btrfs subvolume list /srv";
    VIRTUAL_MACHINE "data.virtual-machine" Standard: WIPE, ASK,
        blocks "virsh undefine db --remove-all-storage", allows "virsh undefine db";
    BACKUPS "data.backups" Standard: WIPE, ASK, blocks "borg delete /mnt/backup", allows "borg delete /mnt/backup::monday";
    KEY_STORE "data.key-store" Standard: "destroy private keys or saved passwords, with {}", ASK,
        blocks "gpg --delete-secret-keys 1A2B", allows "gpg --delete-keys 1A2B";
    CRONTAB "data.crontab" Standard: "lose every job in the crontab",
        "Feed it the output of crontab -l with your change made.", blocks "crontab -r", allows "crontab -l";

    // Infrastructure, clouds, hosting and forges.
    TERRAFORM "data.terraform" Standard: TEAR_DOWN, PLAN, blocks "terraform destroy", allows "terraform plan -destroy";
    OPENTOFU "data.opentofu" Standard: TEAR_DOWN, PLAN, blocks "tofu apply -destroy", allows "tofu apply";
    TERRAGRUNT "data.terragrunt" Standard: TEAR_DOWN, PLAN,
        blocks "terragrunt run-all destroy", allows "terragrunt run-all plan";
    PULUMI "data.pulumi" Standard: TEAR_DOWN, "Show what would go with --preview-only, and ask the user to run it.",
        blocks "pulumi destroy", allows "pulumi destroy --preview-only";
    CDK "data.cdk" Standard: TEAR_DOWN, ASK, blocks "cdk destroy", allows "cdk diff";
    SERVERLESS "data.serverless" Standard: TEAR_DOWN, ASK, blocks "serverless remove", allows "serverless deploy";
    SAM "data.sam" Standard: TEAR_DOWN, ASK, blocks "sam delete", allows "sam deploy";
    SST "data.sst" Standard: TEAR_DOWN, ASK, blocks "sst remove", allows "sst deploy";
    AWS "data.aws" Standard: HOSTED, ASK,
        blocks "aws s3 rm s3://uploads --recursive", allows "aws s3 rm s3://uploads/a.txt";
    GCLOUD "data.gcloud" Standard: HOSTED, ASK,
        blocks "gcloud projects delete app", allows "gcloud run services delete api";
    AZURE "data.azure" Standard: HOSTED, ASK, blocks "az group delete -n app", allows "az group list";
    S3CMD "data.s3cmd" Standard: HOSTED, ASK, blocks "s3cmd rb s3://uploads", allows "s3cmd ls s3://uploads";
    RCLONE "data.rclone" Standard: HOSTED, ASK,
        blocks "rclone purge drive:photos", allows "rclone purge drive:photos --dry-run";
    MINIO "data.minio" Standard: HOSTED, ASK, blocks "mc rb --force s3/uploads", allows "mc rm s3/uploads/a.txt";
    GITHUB "data.github" Standard: HOSTED, ASK, blocks "gh repo delete acme/app", allows "gh repo archive acme/app";
    GITLAB "data.gitlab" Standard: HOSTED, ASK, blocks "glab repo delete acme/app", allows "glab repo archive acme/app";
    HUGGING_FACE "data.hugging-face" Standard: HOSTED, ASK,
        blocks "hf repo delete acme/model", allows "hf repo create acme/model";
    HEROKU "data.heroku" Standard: HOSTED, ASK, blocks "heroku pg:reset", allows "heroku pg:info";
    FLY "data.fly" Standard: HOSTED, ASK, blocks "fly volumes destroy vol_1", allows "fly machine destroy 1234";
    VERCEL "data.vercel" Standard: HOSTED, ASK, blocks "vercel project rm app", allows "vercel rm app --safe";
    NETLIFY "data.netlify" Standard: HOSTED, ASK, blocks "netlify sites:delete app", allows "netlify sites:list";
    RAILWAY "data.railway" Standard: HOSTED, ASK, blocks "railway volume delete", allows "railway down";
    FIREBASE "data.firebase" Standard: HOSTED, ASK,
        blocks "firebase firestore:delete -r users", allows "firebase firestore:delete users/7";
    SUPABASE "data.supabase" Standard: WIPE, MIGRATE, blocks "supabase db reset", allows "supabase migration up";
    WRANGLER "data.wrangler" Standard: HOSTED, ASK, blocks "wrangler d1 delete app", allows "wrangler d1 list";
    DIGITALOCEAN "data.digitalocean" Standard: HOSTED, ASK,
        blocks "doctl databases delete 1234", allows "doctl databases list";
    HOSTED_SERVER "data.hosted-server" Standard: HOSTED, ASK,
        blocks "hcloud server delete web", allows "hcloud server reboot web";
    OCI "data.oci" Standard: HOSTED, ASK, blocks "oci os bucket delete", allows "oci os bucket list";
    OPENSTACK "data.openstack" Standard: HOSTED, ASK, blocks "openstack volume delete a", allows "openstack volume list";
    SCALEWAY "data.scaleway" Standard: HOSTED, ASK, blocks "scw rdb instance delete 1", allows "scw rdb instance list";
    DATABRICKS "data.databricks" Standard: HOSTED, ASK,
        blocks "databricks catalogs delete main", allows "databricks catalogs list";
    NEON "data.neon" Standard: HOSTED, ASK, blocks "neonctl projects delete app", allows "neonctl projects list";
    PLANETSCALE "data.planetscale" Standard: HOSTED, ASK,
        blocks "pscale database delete app", allows "pscale database list";
    TURSO "data.turso" Standard: HOSTED, ASK, blocks "turso db destroy app", allows "turso db list";
}
