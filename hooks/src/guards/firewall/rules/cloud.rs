//! Infrastructure as code, and the clouds' own tools.

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};
use super::databases::{BACK_UP, sql};
use super::storage::{DRY_RUN, sync};

const PLAN: &str = "Show the user a plan or a preview, and let them apply it.";
pub const CONFIRM: &str = "Describe the resource to the user, and let them confirm.";
const TEARS_DOWN: &str = "destroys the infrastructure that it manages";

/// Deletions of what is small and is soon made again.
const AWS_ROUTINE: &str = "delete-tags|delete-message*|delete-*-tagging|delete-change-set|delete-alarms|delete-dashboards|delete-connection|delete-invalidation";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "terraform tofu terragrunt tf cdktf terraspace", valued: "-var -var-file -target -out", instead: PLAN, rules: &[
        ask("iac.terraform-destroy", "... destroy|destroy-all", TEARS_DOWN).does(|it| destroys_if(!matches!(it.flags.operand(0), Some("plan" | "workspace" | "output"))))
            .examples(&["terraform destroy", "terragrunt run-all destroy"], &["terraform plan -destroy"]),
        ask("iac.terraspace-down", "... down", TEARS_DOWN).does(|it| destroys_if(it.call.program() == "terraspace"))
            .examples(&["terraspace down app", "terraspace all down -y"], &["terraspace all up", "terraform workspace select down"]),
        ask("iac.terraform-apply", "... apply", "destroys resources").does(apply)
            .examples(&["tofu -chdir=infra apply -destroy", "terragrunt run --all -- apply -destroy"], &["terraform apply plan.out", "terragrunt run --all -- apply -auto-approve"]),
        ask("iac.terraform-state", "... state rm|remove|push", "drops resources from the state, or replaces it").instead("Save it first with `terraform state pull`.")
            .examples(&["terraform state rm aws_db_instance.main", "tofu state remove a.b", "terragrunt run -- state rm a.b"], &["terraform state list", "terragrunt run -- state list"]),
        ask("iac.terragrunt-backend", "backend delete", "deletes the state").instead("Save it first with `terragrunt state pull`.")
            .examples(&["terragrunt backend delete"], &["terragrunt backend bootstrap"]),
        ask("iac.terraform-workspace", "workspace delete", "deletes a workspace that still has resources").with("-force --force")
            .examples(&["terraform workspace delete -force prod"], &["terraform workspace delete old"]),
    ]},
    Tool { programs: "pulumi", valued: "-s -C --stack --cwd", instead: PLAN, rules: &[
        ask("iac.pulumi-destroy", "destroy|down|dn", TEARS_DOWN).without("--preview-only").examples(&["pulumi destroy -y"], &["pulumi destroy --preview-only"]),
        ask("iac.pulumi-state", "stack|state|env rm|remove|delete", "deletes a stack's state").examples(&["pulumi stack rm prod --force"], &["pulumi stack ls"]),
    ]},
    Tool { programs: "cdk aws-cdk sam serverless sls sst amplify copilot eb azd", valued: "", instead: PLAN, rules: &[
        ask("iac.teardown", "destroy|delete|remove|terminate|down", TEARS_DOWN).examples(&["npx cdk destroy --all", "sls remove --stage prod", "azd down"], &["cdk diff", "cdklocal destroy"]),
        ask("iac.teardown-part", "app|env|svc|job|task|pipeline|stack delete|remove", TEARS_DOWN).does(|it| destroys_if(it.call.program() != "azd"))
            .examples(&["copilot app delete", "copilot job delete"], &["copilot app ls", "azd env remove dev"]),
    ]},
    Tool { programs: "serverless sls", valued: "-f -s --function --service --stage", instead: PLAN, rules: &[
        ask("iac.serverless-service", "* remove", TEARS_DOWN).examples(&["serverless api remove"], &["serverless api deploy", "sls invoke -f remove"]),
    ]},
    Tool { programs: "aws-nuke cloud-nuke", valued: "", instead: PLAN, rules: &[
        ask("iac.nuke", "", "deletes everything in an account").without("--list-resource-types").does(nuke)
            .examples(&["aws-nuke -c nuke.yml --no-dry-run", "cloud-nuke aws"], &["aws-nuke -c nuke.yml", "cloud-nuke inspect-aws", "cloud-nuke aws --list-resource-types"]),
    ]},
    Tool { programs: "aws", valued: "--profile --region --endpoint-url --output --query --exclude --include --acl --cache-control --content-type --metadata --storage-class", instead: CONFIRM, rules: &[
        ask("aws.s3-remove", "s3 rm|rb", "deletes stored objects").instead(DRY_RUN).examples(&["aws s3 rm s3://a --recursive", "aws s3 rb s3://a --force"], &["aws s3 rm s3://a --recursive --dryrun"]),
        ask("aws.s3-sync", "s3 sync", "deletes the objects that the source lacks").with("--delete").does(sync).instead(DRY_RUN)
            .examples(&["aws s3 sync . s3://a --delete", "aws s3 sync . s3://a --delete --acl public-read --sse AES256"], &["aws s3 sync . s3://a", "aws s3 sync s3://a /tmp/a --delete --page-size 9"]),
        ask("aws.delete", "* delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|purge-*|schedule-key-deletion|deregister-image|close-account|release-address", "deletes a cloud resource")
            .without("--generate-cli-skeleton").does(|it| destroys_if(!it.flags.operands.iter().any(|word| is_one_of(AWS_ROUTINE, word))))
            .examples(&["aws --profile prod rds delete-db-instance --db-instance-identifier a", "aws sqs purge-queue --queue-url u"], &["aws ec2 delete-tags --resources i-1", "aws ec2 terminate-instances --dry-run", "aws rds delete-db-instance help"]),
        ask("aws.statement", "athena|rds-data|redshift-data", "loses data").valued("--sql --query-string").does(sql).instead(BACK_UP)
            .examples(&["aws athena start-query-execution --query-string 'DROP TABLE a'"], &["aws athena start-query-execution --query-string 'SELECT 1'"]),
    ]},
    Tool { programs: "gcloud", valued: "--project --account --zone --region --format --filter", instead: CONFIRM, rules: &[
        ask("gcloud.storage-remove", "... storage rm", "deletes stored objects").examples(&["gcloud storage rm -r gs://a"], &["gcloud storage ls gs://a"]),
        ask("gcloud.storage-sync", "... storage rsync", "deletes the objects that the source lacks").with("--delete-unmatched-destination-objects").does(sync).instead(DRY_RUN)
            .examples(&["gcloud storage rsync . gs://a -r --delete-unmatched-destination-objects"], &["gcloud storage rsync . gs://a -r"]),
        ask("gcloud.delete", "... delete|destroy|purge|bulk-delete|delete-now|delete-revision|delete-version", "deletes a cloud resource").does(|it| unless_under(it, "config|topic|cheat-sheet"))
            .examples(&["gcloud sql instances delete db", "gcloud kms keys versions destroy 1"], &["gcloud config configurations delete old", "gcloud help projects delete"]),
    ]},
    Tool { programs: "bq", valued: "", instead: CONFIRM, rules: &[
        ask("gcloud.bq-remove", "rm|truncate", "deletes a table or a dataset").examples(&["bq rm -r -f shop"], &["bq ls"]),
        ask("gcloud.bq-query", "query", "loses data").without("--dry_run").does(sql).instead(BACK_UP).examples(&["bq query 'DROP TABLE a.b'"], &["bq query 'SELECT 1'"]),
    ]},
    Tool { programs: "az", valued: "-n -g -o --name --resource-group --subscription --query", instead: CONFIRM, rules: &[
        ask("azure.blob-sync", "storage blob sync", "deletes the blobs that the source lacks").valued("--delete-destination").instead("Add `--delete-destination false`.")
            .does(|it| destroys_if(it.flags.value("--delete-destination").is_none_or(|it| it.as_str() != "false")))
            .examples(&["az storage blob sync -c site -s dist"], &["az storage blob sync -c site -s dist --delete-destination false"]),
        ask("azure.delete", "... delete|delete-batch|purge|remove|flush", "deletes a cloud resource").does(azure)
            .examples(&["az group delete -n prod -y", "az storage blob delete-batch -s a", "az storage remove -c a --recursive"], &["az extension remove -n a", "az webapp cors remove -n a", "az group list"]),
        ask("azure.directory", "ad ... delete", "deletes an identity").examples(&["az ad app delete --id 1"], &["az ad app list"]),
        ask("azure.complete", "deployment ... create", "deletes the resources that the template leaves out").valued("--mode").without("-w")
            .does(|it| destroys_if(it.flags.value("--mode").is_some_and(|mode| mode.eq_ignore_ascii_case("complete"))))
            .examples(&["az deployment group create --mode Complete"], &["az deployment group create --mode Incremental", "az deployment group create --mode Complete -w"]),
    ]},
    Tool { programs: "doctl hcloud linode-cli linode vultr-cli scw oci ibmcloud openstack civo exo aliyun yc databricks cbt", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.delete", "... delete|del|rm|destroy|terminate|bulk-delete|bulk-delete-versions|permanent-delete|disk-delete|rebuild|reinstall|deletetable|deleteinstance|deleteallrows|deletefamily", "deletes a cloud resource").does(cloud)
            .examples(&["doctl compute droplet delete web -f", "hcloud server delete web", "databricks clusters permanent-delete 1", "linode-cli linodes disk-delete 1 2", "cbt deleteallrows a",
                "vultr-cli instance reinstall 1", "oci os object bulk-delete-versions -bn a"],
                &["doctl compute droplet list", "hcloud context delete old", "databricks clusters delete 1", "vultr-cli instance restart 1", "oci os object bulk-upload -bn a"]),
    ]},
    Tool { programs: "aliyun ibmcloud", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.delete-operation", "* Delete*|DELETE|*-delete", "deletes a cloud resource")
            .examples(&["aliyun ecs DeleteInstance --InstanceId i-1", "aliyun cs DELETE /clusters/c1", "ibmcloud is instance-delete web"], &["aliyun ecs DescribeInstances", "aliyun cs GET /clusters/c1", "ibmcloud is instances"]),
    ]},
    Tool { programs: "doctl", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.doctl-droplet", "compute droplet|d d", "deletes a machine and its disk").examples(&["doctl compute droplet d web -f", "doctl compute d d web"], &["doctl compute d list"]),
    ]},
    Tool { programs: "oci", valued: "", instead: DRY_RUN, rules: &[
        ask("cloud.oci-sync", "os object sync", "deletes whatever the destination has and the source lacks").with("--delete")
            .examples(&["oci os object sync -bn a --src-dir dist --delete"], &["oci os object sync -bn a --src-dir dist", "oci os object sync -bn a --src-dir dist --delete --dry-run"]),
    ]},
    Tool { programs: "exo yc", valued: "", instead: DRY_RUN, rules: &[
        ask("cloud.storage-remove", "storage ... rb|purge|delete-object|delete-objects", "deletes stored objects")
            .examples(&["exo storage rb -r sos://a", "exo storage purge sos://a/", "yc storage s3api delete-objects --bucket a"], &["exo storage list sos://a", "yc storage s3api delete-object-tagging --bucket a"]),
    ]},
    Tool { programs: "exo", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.exo-reset", "* instance reset", "erases a machine's disk").examples(&["exo compute instance reset web -f"], &["exo compute instance reboot web"]),
    ]},
    Tool { programs: "openstack", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.openstack", "project|volume cleanup|revert", "deletes a project's resources, or what was written to a volume")
            .examples(&["openstack project cleanup --project shop", "openstack volume revert monday"], &["openstack project cleanup --dry-run --project shop", "openstack server resize revert web"]),
    ]},
    Tool { programs: "civo", valued: "", instead: CONFIRM, rules: &[
        ask("cloud.civo-remove", "* remove", "deletes a cloud resource").examples(&["civo instance remove web -y"], &["civo instance show web"]),
    ]},
];

/// Terragrunt passes on the flags that follow `--`.
fn apply(it: &Use) -> Vec<Effect> {
    let passed_on =
        it.operands().iter().any(|word| is_one_of("-destroy|-replace|-replace=*", word));
    destroys_if(passed_on || it.flags.has("-destroy --destroy -replace --replace"))
}

fn nuke(it: &Use) -> Vec<Effect> {
    destroys_if(match it.call.program() {
        "cloud-nuke" => it.operand(0).is_some_and(|command| !command.starts_with("inspect-")),
        _ => it.flags.has("--no-dry-run"),
    })
}

/// Most of what `az` can `remove` is a setting, which can be added again.
fn azure(it: &Use) -> Vec<Effect> {
    match it.subcommand()[..] {
        ["storage", "remove"] | [.., "secret" | "node" | "replica", "remove"] => destroys_if(true),
        [.., "webjob", _, "remove"] => destroys_if(true),
        [.., "remove"] => Vec::new(),
        _ => unless_under(it, "config|extension|alias|cache|tag|account|find|bicep|ad|cdn|afd"),
    }
}

/// To Databricks, deleting a cluster means stopping it.
fn cloud(it: &Use) -> Vec<Effect> {
    let only_stops = it.call.program() == "databricks" && it.subcommand() == ["clusters", "delete"];
    if only_stops { Vec::new() } else { unless_under(it, "auth|context|config") }
}

/// Some groups of commands only change local settings.
pub fn unless_under(it: &Use, harmless: &str) -> Vec<Effect> {
    destroys_if(!it.flags.operand(0).is_some_and(|group| is_one_of(harmless, group)))
}
