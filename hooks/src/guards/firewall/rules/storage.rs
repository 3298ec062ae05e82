//! Object storage, backups and queues.

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};

pub const DRY_RUN: &str = "List what would go with a dry run, and let the user confirm.";
const REMOVES: &str = "deletes stored objects";
const MIRRORS: &str = "deletes whatever the destination has and the source lacks";
const DRAIN: &str = "Look at what it holds, and let the user confirm.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "gsutil s3cmd s5cmd mc mcli azcopy b2 swift hdfs hadoop", valued: "-o -x -y --exclude --include --delete-destination", instead: DRY_RUN, rules: &[
        ask("storage.remove", "rm|rb|del|remove|delete|delete-*", REMOVES).without("-n")
            .examples(&["gsutil -m rm -r gs://a", "mc rb --force prod/a"], &["gsutil ls gs://a", "mc alias rm prod", "s3cmd del -rn s3://a"]),
        ask("storage.remove-bucket", "bucket|file delete", REMOVES).examples(&["b2 bucket delete a"], &["b2 bucket list"]),
        ask("storage.mirror", "rsync|sync|mirror", MIRRORS).without("-n --fake").does(mirror)
            .examples(&["gsutil rsync -d -r . gs://a", "azcopy sync . https://a.example.com/b --delete-destination true"],
                &["gsutil rsync -dn . gs://a", "s3cmd -d sync . s3://a", "azcopy sync . https://a.example.com/b --delete-destination false"]),
        ask("storage.hdfs", "dfs|fs|namenode", REMOVES).with("-rm -rmr -expunge -truncate -format")
            .examples(&["hdfs dfs -rm -r /data", "hadoop fs -expunge -immediate", "hadoop fs -truncate 0 /data/a"], &["hdfs dfs -ls /data", "hadoop fs -tail /data/a"]),
    ]},
    Tool { programs: "rclone", valued: "-f --config --exclude --filter --include --transfers", instead: DRY_RUN, rules: &[
        ask("storage.rclone-remove", "purge|delete|deletefile|cleanup|dedupe", REMOVES).without("-n").examples(&["rclone purge remote:a"], &["rclone purge -n remote:a", "rclone config delete a"]),
        ask("storage.rclone-sync", "sync", MIRRORS).without("-n --backup-dir").does(sync).examples(&["rclone sync . remote:a", "rclone sync . remote:a --bwlimit 1M"], &["rclone copy . remote:a"]),
    ]},
    Tool { programs: "restic rustic borg borgmatic kopia tmutil pgbackrest barman wal-g", valued: "-r --repo", instead: DRY_RUN, rules: &[
        ask("backup.remove", "forget|prune|delete|rdelete|repo-delete|deletelocalsnapshots|thinlocalsnapshots|stanza-delete|repo-rm|expire", "deletes backups").without("-n")
            .does(|it| destroys_if(it.call.program() != "wal-g" || it.flags.has("--confirm")))
            .examples(&["restic -r repo forget --keep-last 1 --prune", "borg delete repo::a", "wal-g delete everything --confirm", "tmutil thinlocalsnapshots /"], &["restic forget --dry-run", "wal-g delete retain 3", "borg list repo"]),
        ask("backup.later-action", "create|compact|check ... prune", "deletes backups").without("-n").does(|it| destroys_if(it.call.program() == "borgmatic"))
            .examples(&["borgmatic create prune compact"], &["borgmatic create check", "borgmatic -n create prune", "borg create repo::a prune"]),
        ask("backup.remove-snapshot", "snapshot|snap delete|expire", "deletes backups").with("--delete --unsafe-ignore-source")
            .examples(&["kopia snapshot delete k1 --delete", "kopia snap expire --all --delete"], &["kopia snapshot list", "kopia snapshot delete k1"]),
    ]},
    Tool { programs: "tarsnap", valued: "-f", instead: "List the archives, and let the user confirm.", rules: &[
        ask("backup.tarsnap", "", "deletes backups").with("-d --nuke").examples(&["tarsnap -d -f monday", "tarsnap --nuke"], &["tarsnap -cf monday src"]),
    ]},
    Tool { programs: "duplicity", valued: "", instead: "Leave `--force` out to list what would go, and let the user confirm.", rules: &[
        ask("backup.duplicity", "remove-*", "deletes backups").with("--force").examples(&["duplicity remove-older-than 1M --force s3://a"], &["duplicity remove-older-than 1M s3://a"]),
    ]},
    Tool { programs: "kafka-topics* kafka-consumer-groups*", valued: "", instead: DRAIN, rules: &[
        ask("queue.kafka", "", "deletes a topic, or a group's place in it").with("--delete --delete-offsets --execute")
            .examples(&["kafka-topics.sh --delete --topic orders"], &["kafka-topics.sh --list"]),
    ]},
    Tool { programs: "kafka-delete-records*", valued: "", instead: DRAIN, rules: &[
        ask("queue.kafka-records", "", "deletes messages").examples(&["kafka-delete-records --offset-json-file a.json"], &["kafka-delete-records --help"]),
    ]},
    Tool { programs: "rabbitmqctl rabbitmqadmin celery", valued: "-A -p -n", instead: DRAIN, rules: &[
        ask("queue.purge", "reset|force_reset|purge|purge_queue|delete|delete_queue|delete_vhost", "deletes queued messages")
            .does(|it| destroys_if(it.subcommand() != ["delete"] || it.operand(0).is_some_and(|kind| is_one_of("queue|stream|vhost", &kind))))
            .examples(&["rabbitmqctl purge_queue jobs", "celery -A app purge -f", "rabbitmqadmin delete queue name=jobs"], &["rabbitmqctl list_queues", "rabbitmqadmin delete policy name=a"]),
        ask("queue.rabbitmq", "queues|streams|vhosts delete|delete_multiple|purge", "deletes queued messages")
            .examples(&["rabbitmqadmin queues delete --name jobs", "rabbitmqadmin vhosts delete_multiple --name-pattern a --approve"], &["rabbitmqadmin queues list", "rabbitmqadmin bindings delete"]),
        ask("queue.celery-amqp", "amqp queue.purge|queue.delete", "deletes queued messages").examples(&["celery -A app amqp queue.purge jobs"], &["celery -A app amqp queue.declare jobs"]),
    ]},
    Tool { programs: "nats rpk pulsar-admin confluent kcl", valued: "", instead: DRAIN, rules: &[
        ask("queue.remove", "... stream|str|st|ms|s|kv|object|topic|topics|cluster|namespaces|environment rm|del|delete|delete-partitioned-topic|purge|trim|trim-prefix|truncate|clear-backlog", "deletes a stream and its messages")
            .does(|it| destroys_if(!matches!((&it.subcommand()[..], it.operands()), (["kv", "del" | "rm"], [_bucket, _key]))))
            .examples(&["nats stream purge ORDERS -f", "nats s rm ORDERS", "nats kv del settings", "rpk topic delete orders", "rpk topic trim orders -o 9", "pulsar-admin topics delete-partitioned-topic a",
                "pulsar-admin topics truncate a", "pulsar-admin namespaces clear-backlog a/b", "confluent environment delete env-1"], &["pulsar-admin topics unload a", "confluent environment use env-1", "nats stream ls", "nats kv del settings colour"]),
        ask("queue.kcl", "... admin|group delete|delete-records|offset-delete", "deletes messages, or a group's place in them").does(|it| destroys_if(it.call.program() == "kcl"))
            .examples(&["kcl admin delete-records orders:p0,o9", "kcl group delete workers"], &["kcl group describe workers", "kcl acl delete"]),
    ]},
];

/// To the other tools, `-d` means debugging.
fn mirror(it: &Use) -> Vec<Effect> {
    let deletes = it.flags.has("--delete --delete-removed --remove --delete-destination")
        || it.call.program() == "gsutil" && it.flags.has("-d");
    if deletes { sync(it) } else { Vec::new() }
}

/// A mirror's destination may be a folder here. Values of flags that no table lists may follow it.
pub fn sync(it: &Use) -> Vec<Effect> {
    let all = &it.flags.operands;
    let after_source = all.len() - it.operands().len() + 1..all.len();
    let is_destination = |&at: &usize| all[at].contains(':') || !it.flags.is_doubtful(at);
    match after_source.rev().find(is_destination).map(|at| &all[at]).or(it.operands().last()) {
        Some(&to)
            if !to.contains(':')
                && !it.call.program().starts_with("mc")
                && to.known().is_some() =>
        {
            vec![Effect::Delete { paths: vec![to.clone()], recursive: true }]
        }
        to => destroys_if(to.is_some()),
    }
}
