//! ORMs and migration tools. Resetting a database or undoing every migration counts; stepping back by one does not.

use super::tool::tools;
use crate::programs::Table;

pub const PROGRAMS: Table = tools! {
    "prisma" PRISMA => "migrate reset, db push --force-reset|--accept-data-loss";
    "drizzle-kit" DRIZZLE previews: "--explain" => "push|push:* --force";
    "sequelize sequelize-cli" SEQUELIZE => "db:drop|db:seed:undo:all, db:migrate:undo:all !--to";
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm" TYPEORM => "schema:drop";
    "mikro-orm mikro-orm-esm" MIKRO_ORM => "schema:drop|schema:fresh -r|--run, migration:fresh";
    "knex" KNEX => "migrate:rollback --all";
    "ace" ADONIS => "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate";
    "alembic" ALEMBIC valued: "-c -n -x", previews: "--sql" => "downgrade base|*@base";
    "flask" ALEMBIC previews: "--sql" => "db downgrade base, db drop|reset|drop-all|drop_all";
    "diesel" DIESEL => "database reset|drop, migration revert|redo -a|--all";
    "sqlx" SQLX => "database|db reset|drop, migrate revert --target-version=0";
    "cargo" SQLX => "sqlx database|db reset|drop";
    "sea-orm-cli" SEA_ORM => "migrate fresh|refresh|reset";
    "dotnet" ENTITY_FRAMEWORK => "... ef|dotnet-ef database drop, ... ef|dotnet-ef database update 0";
    "dotnet-ef" ENTITY_FRAMEWORK => "database drop, database update 0";
    "flyway" FLYWAY has_word_options: true => "... clean";
    "mvn mvnw gradle gradlew" FLYWAY valued: "-D -P -x", previews: "-m" => "... flyway:clean|*flywayclean";
    "liquibase" LIQUIBASE => "drop-all|dropall";
    "mvn mvnw gradle gradlew" LIQUIBASE valued: "-D -P -x", previews: "-m" => "... dropall|*:dropall|*liquibasedropall";
    "console doctrine symfony" DOCTRINE => "... doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d|d:s:d -f|--force,
        ... doctrine:fixtures:load|d:f:l !--append, ... doctrine:migrations:migrate|d:m:m first|0";
    "wp wp-cli" WORDPRESS => "db reset|drop|clean, site empty|delete";
    "drush" DRUSH => "sql:drop|sql-drop|sql:create|sql-create|site:install|site-install|si";
    "goose" GOOSE has_word_options: true => "... reset $, ... down-to 0";
    "dbmate" DBMATE => "drop";
    "migrate" GOLANG_MIGRATE has_word_options: true => "drop -database, down $ -database";
    "payload" PAYLOAD => "migrate:fresh|migrate:reset|migrate:refresh";
    "db-migrate" DB_MIGRATE => "reset|db:drop";
    "phinx" PHINX valued: "-t --target" => "rollback -t|--target=0";
    "airflow" AIRFLOW => "db reset";
    "atlas" ATLAS => "schema clean";
};
