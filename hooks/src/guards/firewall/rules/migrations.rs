//! ORMs and migration tools, where they reset a database.

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};
use super::databases::{BACK_UP, sql};

const RESETS: &str = "drops the database's tables and all their rows";
const MIGRATE: &str = "Write a new migration, or take a dump first and let the user confirm.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "prisma", valued: "--schema --file --url", instead: MIGRATE, rules: &[
        ask("migration.prisma-reset", "migrate reset", RESETS).examples(&["npx prisma migrate reset -f"], &["npx prisma migrate dev"]),
        ask("migration.prisma-push", "db push", "lets a change of schema drop data").with("--force-reset --accept-data-loss")
            .examples(&["pnpm prisma db push --force-reset"], &["prisma db push"]),
        ask("migration.prisma-execute", "db execute", "loses data").does(sql).instead(BACK_UP)
            .examples(&["echo 'DROP TABLE a' | prisma db execute --stdin"], &["echo 'SELECT 1' | prisma db execute --stdin"]),
    ]},
    Tool { programs: "drizzle-kit", valued: "", instead: MIGRATE, rules: &[
        ask("migration.drizzle", "push*", "lets a change of schema drop data").with("--force").examples(&["drizzle-kit push --force"], &["drizzle-kit push"]),
    ]},
    Tool { programs: "rails rake hanami", valued: "-e", instead: MIGRATE, rules: &[
        ask("migration.rails", "... db:drop*|db:reset*|db:purge*|db:migrate:reset*|db:setup*|db:fixtures:load|db:schema:load*|db:structure:load|db:truncate_all|db:seed:replant", RESETS).does(unless_for_tests)
            .examples(&["bin/rails db:drop db:create", "rails db:setup", "bundle exec rake db:create db:schema:load"], &["rails db:migrate", "rails db:prepare", "RAILS_ENV=test rails db:reset"]),
        ask("migration.rails-zero", "db:migrate ... VERSION=0", RESETS).examples(&["rails db:migrate VERSION=0"], &["rails db:rollback"]),
        ask("migration.rails-runner", "runner|r *.delete_all*|*.destroy_all*", "deletes every row of a table")
            .does(|it| destroys_if(!it.call.words().contains("where")))
            .examples(&["rails runner User.delete_all"], &["rails runner 'User.where(id: 1).delete_all'"]),
    ]},
    Tool { programs: "manage.py django-admin django", valued: "-c --command --settings --database", instead: MIGRATE, rules: &[
        ask("migration.django", "flush|reset_db|reset_schema", "deletes every row of every table").examples(&["python manage.py flush --noinput"], &["python manage.py sqlflush"]),
        ask("migration.django-zero", "migrate * zero", "drops an app's tables").without("--fake --plan").examples(&["./manage.py migrate shop zero"], &["./manage.py migrate shop"]),
        ask("migration.django-sql", "dbshell", "loses data").does(sql).instead(BACK_UP)
            .examples(&["python manage.py dbshell -- -c 'TRUNCATE a'"], &["python manage.py dbshell -- -c 'SELECT 1'"]),
        ask("migration.django-shell", "shell*", "deletes every row of a table")
            .does(|it| destroys_if([it.call.words(), it.line.text(&it.call.input)].iter().any(|it| it.contains(".objects.all().delete()"))))
            .examples(&["python manage.py shell -c 'User.objects.all().delete()'"], &["python manage.py shell -c 'User.objects.count()'"]),
    ]},
    Tool { programs: "alembic flask", valued: "-c -n -x --app", instead: MIGRATE, rules: &[
        ask("migration.alembic", "... downgrade base", RESETS).without("--sql").examples(&["alembic downgrade base", "flask db downgrade base"], &["alembic downgrade -1"]),
    ]},
    Tool { programs: "artisan sail", valued: "--step", instead: MIGRATE, rules: &[
        ask("migration.laravel", "... migrate:fresh|migrate:reset|migrate:refresh|db:wipe", RESETS).without("--pretend").does(laravel)
            .examples(&["php artisan migrate:fresh --seed", "sail artisan db:wipe", "php artisan migrate:refresh", "php artisan migrate:fresh --step"], &["php artisan migrate", "php artisan migrate:refresh --step=1"]),
    ]},
    Tool { programs: "console symfony doctrine", valued: "", instead: MIGRATE, rules: &[
        ask("migration.doctrine", "... *:*:*", RESETS).without("--dump-sql --append").does(doctrine)
            .examples(&["php bin/console doctrine:database:drop --force", "symfony console d:s:d -f", "php bin/console d:f:l -n"],
                &["php bin/console doctrine:fixtures:load --append", "php bin/console doctrine:database:drop", "php bin/console d:s:u -f"]),
    ]},
    Tool { programs: "sequelize sequelize-cli typeorm typeorm-ts-node-* ace adonis", valued: "-d", instead: MIGRATE, rules: &[
        ask("migration.node-orm", "db:drop|db:wipe|db:truncate|db:migrate:undo:all|db:seed:undo:all|schema:drop|migration:fresh|migration:reset|migration:refresh", RESETS)
            .examples(&["npx sequelize-cli db:drop", "typeorm schema:drop -d src/db.ts", "node ace migration:fresh"], &["npx sequelize-cli db:migrate"]),
        ask("migration.typeorm-query", "query", "loses data").does(sql).instead(BACK_UP).examples(&["typeorm query 'DROP TABLE a'"], &["typeorm query 'SELECT 1'"]),
    ]},
    Tool { programs: "mikro-orm", valued: "", instead: MIGRATE, rules: &[
        ask("migration.mikro-orm", "schema:drop|schema:fresh|migration:fresh", RESETS).does(|it| destroys_if(it.flags.has("-r --run") || it.flags.operand(0) == Some("migration:fresh")))
            .examples(&["mikro-orm schema:drop -r", "mikro-orm migration:fresh"], &["mikro-orm schema:drop -d"]),
    ]},
    Tool { programs: "knex", valued: "", instead: MIGRATE, rules: &[
        ask("migration.knex", "migrate:rollback", RESETS).with("--all").examples(&["knex migrate:rollback --all"], &["knex migrate:rollback"]),
    ]},
    Tool { programs: "mix", valued: "", instead: MIGRATE, rules: &[
        ask("migration.ecto", "... ecto.drop*|ecto.reset*|ash.reset|ash.tear_down|ash_postgres.drop", RESETS).does(unless_for_tests).examples(&["mix ecto.reset", "mix do ecto.drop, ecto.create", "mix ash.tear_down", "mix ash_postgres.drop"], &["mix ecto.migrate", "mix ash.setup"]),
        ask("migration.ecto-rollback", "ecto.rollback", RESETS).with("--all").examples(&["mix ecto.rollback --all"], &["mix ecto.rollback"]),
    ]},
    Tool { programs: "flyway liquibase dbmate goose sea-orm-cli atlas", valued: "-dir", instead: MIGRATE, rules: &[
        ask("migration.reset", "... clean|dropAll|drop-all|drop|reset|fresh|refresh", RESETS)
            .does(|it| destroys_if(!it.flags.operands.iter().any(|word| is_one_of("create|new|generate|diff", word))))
            .examples(&["flyway clean", "liquibase dropAll", "goose postgres \"$URL\" reset", "atlas schema clean -u \"$URL\""], &["flyway migrate", "dbmate up", "goose create reset sql"]),
        ask("migration.goose-zero", "... down-to 0", RESETS).examples(&["goose down-to 0"], &["goose down-to 20240101"]),
    ]},
    Tool { programs: "mvn mvnw gradle gradlew", valued: "-D -P -x --exclude-task", instead: MIGRATE, rules: &[
        ask("migration.jvm", "... flyway:clean|*flywayClean|dropAll|*:dropAll|*liquibaseDropAll", RESETS)
            .does(|it| destroys_if(!(it.call.program().starts_with("gradle") && it.flags.has("-m"))))
            .examples(&["./mvnw -am flyway:clean", "mvn liquibase:dropAll", "./gradlew -Pname=max flywayClean", "gradle :db:dropAll", "gradle liquibaseDropAll"],
                &["mvn clean install", "gradle -m flywayClean", "gradle build -x flywayClean"]),
    ]},
    Tool { programs: "migrate", valued: "-path -database -source", instead: MIGRATE, rules: &[
        ask("migration.migrate", "drop|down", RESETS).does(|it| destroys_if(it.operands().is_empty()))
            .examples(&["migrate -path db -database \"$URL\" drop -f", "migrate -path db down -all"], &["migrate -path db down 1"]),
    ]},
    Tool { programs: "diesel sqlx cargo dotnet dotnet-ef", valued: "", instead: MIGRATE, rules: &[
        ask("migration.database-drop", "... database|db drop|reset", "drops the database").does(|it| destroys_if(!matches!(it.flags.operand(0), Some("run" | "test"))))
            .examples(&["diesel database reset", "cargo sqlx database drop -y", "dotnet ef database drop -f"], &["sqlx database create", "cargo test db reset"]),
        ask("migration.diesel-all", "migration revert|redo", RESETS).with("-a --all").examples(&["diesel migration redo --all"], &["diesel migration redo"]),
        ask("migration.sqlx-zero", "... migrate|mig revert", RESETS).valued("--target-version")
            .does(|it| destroys_if(it.flags.value("--target-version").is_some_and(|version| version.as_str() == "0")))
            .examples(&["sqlx migrate revert --target-version 0"], &["sqlx migrate revert", "cargo sqlx migrate revert --target-version 20240101"]),
        ask("migration.ef-zero", "... database update 0", RESETS).examples(&["dotnet ef database update 0"], &["dotnet ef database update"]),
    ]},
    Tool { programs: "wp drush", valued: "", instead: MIGRATE, rules: &[
        ask("migration.wordpress", "db|site drop|reset|clean|empty|delete", RESETS).without("--keep-tables")
            .examples(&["wp db reset --yes", "wp site empty", "wp site delete 2"], &["wp db export", "wp site delete 2 --keep-tables", "wp site option delete a"]),
        ask("migration.drupal", "... sql-drop|sql:drop|sql-sync|sql:sync|site-install|site:install|si|sin", RESETS).examples(&["drush sql:drop -y", "drush @prod sql-drop", "drush sin", "drush sql:sync @self @prod"], &["drush cr"]),
        ask("migration.cms-query", "", "loses data").does(sql).instead(BACK_UP).examples(&["wp db query 'TRUNCATE wp_posts'"], &["wp db query 'SELECT 1'"]),
    ]},
];

/// With a number of steps, a refresh is an ordinary rollback.
fn laravel(it: &Use) -> Vec<Effect> {
    let has_steps =
        it.flags.value("--step").is_some_and(|steps| steps.parse().is_ok_and(|n: u32| n > 0));
    destroys_if(!(has_steps && it.subcommand().ends_with(&["migrate:refresh"])))
}

/// Symfony lets each part of a name be cut short. Without `--force`, a drop only says what it would do.
fn doctrine(it: &Use) -> Vec<Effect> {
    const DROPS: [&str; 3] =
        ["doctrine:database:drop", "doctrine:schema:drop", "orm:schema-tool:drop"];
    let given = it.subcommand().pop().unwrap_or_default();
    let is = |name: &str| {
        name.split(':').zip(given.split(':')).all(|(whole, part)| whole.starts_with(part))
    };
    destroys_if(
        is("doctrine:fixtures:load") || it.flags.has("-f --force") && DROPS.into_iter().any(is),
    )
}

/// Rails and Mix keep a database for tests, which each run fills anew.
fn unless_for_tests(it: &Use) -> Vec<Effect> {
    let is_set = |name: &&str| {
        it.call.variable(name) == Some("test")
            || it.call.args.iter().any(|arg| arg.text == format!("{name}=test"))
    };
    destroys_if(!["RAILS_ENV", "MIX_ENV"].iter().any(is_set))
}
