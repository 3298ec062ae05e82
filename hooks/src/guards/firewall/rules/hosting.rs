//! Hosting platforms, forges and package registries.

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};
use super::cloud::{CONFIRM, unless_under};
use super::databases::{BACK_UP, redis, sql};
use super::http::is_routine_on_forge;

const DELETES: &str = "deletes a hosted resource and its data";
const RESTORES: &str = "replaces what a database holds with a backup";
const DEPRECATE: &str = "Publish a fixed version, and deprecate the old one.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "gh glab tea", valued: "-R -X -f -F -H -q --repo --method --jq", instead: "Archive or close it instead, or leave this to the user.", rules: &[
        ask("forge.delete", "repo|repos|project|release|releases|r|issue|mr|gist|secret|variable|var|codespace|cs|ssh-key|gpg-key delete|del|remove|rm|delete-asset|field-delete|item-delete", "deletes something on the forge for good")
            .examples(&["gh repo delete a/b --yes", "glab release delete v1", "glab issue del 1", "glab mr delete 1", "tea repos rm --name a"], &["glab mr close 1", "tea repos ls", "gh repo view a/b", "gh cache delete --all", "gh issue create --title delete"]),
        ask("forge.sync-force", "repo sync", "overwrites a branch with another repository's").with("--force").examples(&["gh repo sync a/b --force"], &["gh repo sync a/b"]),
        ask("forge.api-delete", "api", "deletes something on the forge for good").does(api)
            .examples(&["gh api -X DELETE repos/a/b", "gh api --method DELETE repos/a/b/git/refs/heads/main", "gh api -X DELETE repos/a/comments", "gh api -X DELETE \"repos/$OWNER/notes\"", "glab api -X DELETE projects/1/wikis/notes", "gh api -X DELETE repos/a/b/git/refs/heads/labels"],
                &["gh api repos/a/b", "gh api -X DELETE repos/a/b/issues/1/labels/bug", "gh api -X DELETE \"repos/$REPO/labels/bug\"", "gh api -X DELETE repos/a/b/issues/1/lock",
                "gh api -X DELETE '/repos/a/b/actions/caches?key=a'", "glab api -X DELETE projects/1/issues/2/award_emoji/3"]),
        ask("forge.api-force", "api", "overwrites a branch on the forge").does(forces_ref)
            .examples(&["gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=1 -F force=true"], &["gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=1"]),
    ]},
    Tool { programs: "heroku dokku", valued: "-a -r -c --app --command --confirm", instead: CONFIRM, rules: &[
        ask("hosting.heroku", "destroy|*:destroy|apps:delete|pg:reset|pg:backups:delete|pg:backups:restore|pg:copy|addons:remove", DELETES).examples(&["heroku apps:destroy shop", "heroku apps:delete shop", "heroku pg:reset"], &["heroku pg:info"]),
        ask("hosting.heroku-sql", "pg:psql|psql|data:pg:psql", "loses data").does(sql).instead(BACK_UP).examples(&["heroku pg:psql -c 'TRUNCATE a'"], &["heroku pg:psql -c 'SELECT 1'"]),
    ]},
    Tool { programs: "firebase", valued: "-P --project", instead: CONFIRM, rules: &[
        ask("hosting.firebase", "firestore:*delete|database:remove|database:set|functions:delete|hosting:disable|hosting:sites:delete|apphosting:*:delete|functions:secrets:destroy|functions:secrets:prune", DELETES)
            .examples(&["firebase firestore:delete --all-collections", "firebase database:set / a.json"], &["firebase deploy", "firebase database:get /"]),
    ]},
    Tool { programs: "netlify ntl", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.netlify", "sites:delete|addons:delete|blobs:delete|blob:delete", DELETES).examples(&["netlify sites:delete abc", "netlify blob:delete a b"], &["netlify deploy"]),
        ask("hosting.netlify-reset", "database|db reset", "drops the database's tables and all their rows").examples(&["netlify database reset"], &["netlify database status"]),
    ]},
    Tool { programs: "supabase", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.supabase-reset", "db reset", "drops the database's tables and all their rows").examples(&["supabase db reset --linked"], &["supabase db push"]),
        ask("hosting.supabase-down", "migration|migrations down", "drops the database's tables and all their rows").examples(&["supabase migration down --last 1"], &["supabase migration up"]),
        ask("hosting.supabase-query", "db query", "loses data").valued("-f --file").does(sql).instead(BACK_UP)
            .examples(&["supabase db query --linked 'DROP TABLE a'"], &["supabase db query --linked 'SELECT 1'"]),
        ask("hosting.supabase-stop", "stop", "deletes the local database's volumes").with("--no-backup").examples(&["supabase stop --no-backup"], &["supabase stop"]),
    ]},
    Tool { programs: "wrangler turso pscale", valued: "--command --file --query", instead: BACK_UP, rules: &[
        ask("hosting.sql", "d1|db execute|shell", "loses data").does(hosted_sql)
            .examples(&["wrangler d1 execute shop --remote --command 'DROP TABLE a'", "turso db shell shop 'DELETE FROM a'"], &["wrangler d1 execute shop --remote --command 'SELECT 1'", "wrangler d1 execute shop --command 'DROP TABLE a'"]),
        ask("hosting.pscale-sql", "shell|sql", "loses data").does(sql)
            .examples(&["echo 'DROP TABLE a' | pscale shell shop main", "pscale sql shop main --force --query 'DROP TABLE a'"], &["echo 'SELECT 1' | pscale shell shop main"]),
    ]},
    Tool { programs: "neonctl neon", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.neon-reset", "branch|branches reset|restore", "drops what was written to a branch of the database").without("--preserve-under-name")
            .examples(&["neonctl branches reset dev --parent", "neon branch restore main dev"], &["neonctl branches reset dev --parent --preserve-under-name old", "neon branch restore main dev --preserve-under-name old"]),
    ]},
    Tool { programs: "convex", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.convex-import", "import", "replaces the rows that the tables hold").with("--replace --replace-all")
            .examples(&["npx convex import --replace-all a.zip"], &["npx convex import --append a.zip"]),
        ask("hosting.convex-unset", "env unset", "deletes a deployment's variable").examples(&["npx convex env unset KEY"], &["npx convex env get KEY"]),
    ]},
    Tool { programs: "modal", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.modal-clear", "dict|queue clear", "deletes all that it holds").examples(&["modal dict clear a -y", "modal queue clear jobs"], &["modal dict items a"]),
    ]},
    Tool { programs: "cf", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.cloud-foundry", "d|ds|purge-service-*", DELETES).examples(&["cf d shop -f", "cf ds db -f", "cf purge-service-instance db"], &["cf p shop", "cf logs d"]),
    ]},
    Tool { programs: "render", valued: "-c --command", instead: BACK_UP, rules: &[
        ask("hosting.render-sql", "psql", "loses data").does(sql).examples(&["render psql db -c 'DROP TABLE a'"], &["render psql db -c 'SELECT 1'"]),
    ]},
    Tool { programs: "upstash", valued: "--db-url --db-token", instead: CONFIRM, rules: &[
        ask("hosting.upstash-redis", "redis exec", "loses data").does(redis).examples(&["upstash redis exec --db-url u FLUSHALL"], &["upstash redis exec --db-url u GET a"]),
        ask("hosting.upstash-restore", "redis backup restore", RESTORES).examples(&["upstash redis backup restore --db-id 1 --backup-id 2"], &["upstash redis backup list --db-id 1"]),
    ]},
    Tool { programs: "atlas", valued: "", instead: CONFIRM, rules: &[
        ask("hosting.atlas-restore", "backup|backups restore|restores start automated|pointInTime", RESTORES)
            .examples(&["atlas backups restores start automated --targetClusterName a"], &["atlas backups restores start download --clusterName a"]),
    ]},
    Tool { programs: "fly flyctl vercel vc railway wrangler supabase turso pscale neonctl neon render koyeb atlas upstash modal cf kamal convex", valued: "-a --app", instead: CONFIRM, rules: &[
        ask("hosting.delete", "... destroy|delete|remove|rm|purge|delete-vectors|delete-service|delete-space|delete-org", DELETES).without("--local")
            .does(hosted_delete)
            .examples(&["fly apps destroy shop", "vercel remove shop --yes", "wrangler r2 bucket delete a", "wrangler queues purge jobs", "turso db destroy a", "cf delete-service db -f", "render pg delete db --confirm"],
                &["render pg delete db", "render keyvalue delete cache", "fly deploy", "npx convex ai-files remove", "vercel alias rm a.example.com"]),
    ]},
    Tool { programs: "npm pnpm yarn bun", valued: "", instead: DEPRECATE, rules: &[
        ask("registry.unpublish", "unpublish", "removes a published package, whose version can never be used again").examples(&["npm unpublish pkg@1.0.0"], &["npm uninstall pkg", "npm publish"]),
    ]},
    Tool { programs: "cargo gem", valued: "", instead: DEPRECATE, rules: &[
        ask("registry.yank", "yank", "withdraws a published version").without("--undo").examples(&["cargo yank --version 1.0.0", "gem yank a -v 1.0.0"], &["cargo yank --undo --version 1.0.0"]),
    ]},
    Tool { programs: "dotnet nuget nuget.exe pod crane skopeo oras regctl", valued: "", instead: DEPRECATE, rules: &[
        ask("registry.delete", "... delete", "removes a published package or image").does(|it| unless_under(it, "run|test|user-secrets|new|tool"))
            .examples(&["dotnet nuget delete A 1.0.0", "crane delete registry.example.com/a:1", "pod trunk delete A 1.0", "nuget.exe delete A 1.0"], &["nuget.exe push a.nupkg", "dotnet nuget push a.nupkg"]),
        ask("registry.remove", "manifest|tag del|remove|rm", "removes a published image")
            .examples(&["regctl tag rm registry.example.com/a:1", "oras manifest rm registry.example.com/a:1"], &["regctl tag ls registry.example.com/a", "dotnet remove package A"]),
    ]},
];

/// Without `--confirm`, Render only shows which database would go.
fn hosted_delete(it: &Use) -> Vec<Effect> {
    const HARMLESS: &str = "auth|config|alias|context|run|ssh|exec|logs|deploy|migration|migrate|telemetry|dev|shell|ai-files";
    let is_preview = it.call.program() == "render"
        && !it.flags.has("--confirm")
        && it.subcommand().iter().any(|word| is_one_of("pg|postgres|kv|keyvalue|keyvalues", word));
    if is_preview { Vec::new() } else { unless_under(it, HARMLESS) }
}

/// Wrangler works on a local stand-in unless it is told otherwise.
fn hosted_sql(it: &Use) -> Vec<Effect> {
    let is_local = it.call.program() == "wrangler" && !it.flags.has("--remote --preview");
    if is_local { Vec::new() } else { sql(it) }
}

fn forces_ref(it: &Use) -> Vec<Effect> {
    let is_forced = it.call.args.iter().any(|word| word.ends_with("force=true"));
    destroys_if(is_forced && it.operand(0).is_some_and(|path| path.contains("/git/refs/")))
}

fn api(it: &Use) -> Vec<Effect> {
    let deletes =
        it.flags.value("-X --method").is_some_and(|method| method.eq_ignore_ascii_case("delete"));
    destroys_if(deletes && !it.operand(0).is_some_and(|path| is_routine_on_forge(&path)))
}
