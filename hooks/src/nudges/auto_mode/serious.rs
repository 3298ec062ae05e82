//! The matters that stay the user's to decide.

use tenter::prose::Prose;

use crate::nudges::keyword::Phrases;

const SERIOUS: Phrases = &[
    // Deployment and production.
    "deploy*|redeploy*|production|prod|publish|publishing|rollout|rollback",
    "go|goes|going live",
    "live site|server|database|system|data|traffic|environment|cluster|users",
    "roll|rolling [it|this] out|back",
    "cut|tag|ship|push|make|create|do * release",
    "release|ship it|this|now|to|version",
    "terraform apply|destroy",
    // Deleting data.
    "delet*|drop|dropping|remov*|clear|clearing|reset|overwrit*|discard*|empty|flush * data|database|\
     databases|db|table|tables|column|columns|row|rows|record|records|bucket|buckets|backup|backups|\
     account|accounts|user|users|customer*|volume|volumes|history|uploads|branch|branches|repo|\
     repository|changes|everything|files|folder|directory|logs|snapshots|collection|them|all",
    "wipe|wiping|purge|purging|truncate|destroy|destructive|erase|irreversibl*|permanently|unrecoverable",
    "data loss",
    "cannot|cant be undone",
    "rm rf|fr|r",
    "git clean",
    "stash drop|clear",
    "db|database reset|drop",
    "delet*|remov* * s3|objects|namespace|cluster|instance|instances|stash|stashes",
    // Migrations.
    "migration|migrations|backfill",
    "db|prisma|rails|artisan|manage.py|flyway|sqlx|knex migrate",
    "alembic upgrade|downgrade",
    "db push",
    "migrate|migrating|alter|change * database|db|data|schema|table|tables|users|records",
    // Force pushes and merges.
    "force push*",
    "push* * force|f",
    "force with lease",
    "rewrite|rewriting * history",
    "reset hard",
    "merg*|push|pushing|land|commit * * to|into|onto|on [the] [origin] main|master|trunk|develop|base|default",
    "merg* [the|this|that|my] pr|prs|pull|mr|it",
    // Credentials.
    "credential*|password|passwords|passphrase|secret|secrets",
    "api|access|private|ssh|signing|auth|aws|secret|license|github|admin|service key|keys|token|tokens",
    "rotat*|revok* * key|keys|token|tokens|certificate|certificates",
    // Money.
    "money|pay|paying|paid|payment|payments|purchase|buy|billing|billed|charge|charges|charging|refund*|\
     invoice|invoices|dollars|usd|euros|payout*",
    "per month",
    "upgrade|cancel|renew * plan|subscription|tier",
    // Contacting someone.
    "send|sending|post|posting * email|emails|mail|message|messages|sms|invite|invites|invitations|\
     announcement|newsletter|comment|reply|notification|notifications",
    "email|contact|notify|message|ping|tell|dm|text|ask|reply|respond * customer|customers|team|users|\
     maintainer|maintainers|vendor|support|owner|author|reviewer|reviewers|manager|everyone|him|her|them|subscribers",
    "i|we email|contact|notify|ping|dm|message",
    "post|announce|send * * slack|discord|twitter|channel",
    "reach out",
    "request * review from",
    "comment|reply on|to the|this|that issue|pr|pull|ticket|thread",
];

const OTHER_SENSES: Phrases = &[
    "production ready|grade|quality|code",
    "password field|input|strength|label|form|hint",
    "remov*|delet* * unused|dead|duplicate|stale imports|code|functions|variables|comments",
    "remov*|delet* all [the] unused|dead|comments",
    "in charge",
    "pay|paying attention|off",
];

/// Whether a text touches such a matter, or one of the user's own.
pub fn is_serious(text: &str, own: &[String]) -> bool {
    // A command in backticks says as much as the words around it.
    let said = Prose::of(&text.replace('`', " "));
    // So do the parts of a name such as `db:migrate` or `OPENAI_API_KEY`.
    let parts = Prose::plain(&said.text().replace(['_', ':'], " "));
    let deletes_outside = said.has(&["delet*|remov*|rm"])
        && said.text().split_whitespace().any(|it| it.starts_with("~/") || it.starts_with('/'));
    let has_price = said
        .text()
        .split(['$', '€', '£'])
        .skip(1)
        .any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    has_price || deletes_outside || said.has(own) || parts.except(OTHER_SENSES).has(SERIOUS)
}
