//! Docker, Podman, Kubernetes and Helm.

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};

const DOCKER_FLAGS: &str = "-H -c -p --context --host --file --project-name --project-directory --env-file --profile --filter";
const KEEP_VOLUMES: &str =
    "Leave the volumes out: containers and images can be made again, and data cannot.";
const SHOW_FIRST: &str = "Show the user what would go, with `--dry-run`, and let them confirm.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "docker podman nerdctl finch", valued: DOCKER_FLAGS, instead: KEEP_VOLUMES, rules: &[
        ask("docker.volume", "volume rm|remove|prune", "deletes volumes and the data in them").examples(&["docker volume rm pgdata", "podman volume prune -f"], &["docker volume ls"]),
        ask("docker.prune-volumes", "system prune", "deletes volumes and the data in them").with("--volumes").examples(&["docker system prune -af --volumes"], &["docker system prune -f"]),
        ask("docker.compose-volumes", "compose down|rm", "deletes the project's volumes and the data in them").with("-v --volumes")
            .examples(&["docker compose -f dev.yml down -v"], &["docker compose down", "docker compose run -v a:/a web ls"]),
        ask("docker.rm-volumes", "rm", "deletes a container's volumes and the data in them").with("-v --volumes").examples(&["docker rm -fv db"], &["docker rm -f db"]),
        ask("docker.container-volumes", "container rm|remove", "deletes a container's volumes and the data in them").with("-v --volumes").examples(&["docker container rm -v db"], &["docker container rm db"]),
        ask("docker.reset", "system|machine reset|rm|remove", "deletes every container, image and volume").examples(&["podman system reset -f"], &["podman system df", "finch vm remove"]),
        ask("docker.swarm", "stack|service|secret rm|remove|down", "removes a deployed service or its secret").instead(SHOW_FIRST)
            .examples(&["docker stack rm shop"], &["docker stack ls"]),
    ]},
    Tool { programs: "docker-compose podman-compose sail", valued: DOCKER_FLAGS, instead: KEEP_VOLUMES, rules: &[
        ask("docker.compose-v1-volumes", "down|rm", "deletes the project's volumes and the data in them").with("-v --volumes").examples(&["docker-compose down --volumes"], &["docker-compose down"]),
    ]},
    Tool { programs: "kubectl oc k kubecolor microk8s.kubectl", valued: "-n -f -k -l -o --namespace --context --cluster --kubeconfig --filename --selector --field-selector --grace-period --timeout --request-timeout --as --user --output", instead: SHOW_FIRST, rules: &[
        ask("kubernetes.delete", "delete", "deletes resources from the cluster").does(delete)
            .examples(&["kubectl delete ns shop", "kubectl -n a delete pvc/data", "kubectl delete pods --all", "kubectl delete -f k8s"], &["kubectl delete pod web-1", "kubectl delete job/seed", "kubectl delete --grace-period 0 pod web-1", "kubectl delete ns a --dry-run=client"]),
        ask("kubernetes.drain", "drain", "evicts every pod from a node, with its local data").with("--force --delete-emptydir-data --delete-local-data")
            .examples(&["kubectl drain node-1 --delete-emptydir-data"], &["kubectl cordon node-1"]),
        ask("kubernetes.prune", "apply", "deletes the resources that the files leave out").with("--prune").examples(&["kubectl apply -f k8s --prune --all"], &["kubectl apply -f k8s"]),
        ask("kubernetes.replace", "replace", "deletes resources before it makes them again").with("--force").examples(&["kubectl replace --force -f db.yml"], &["kubectl replace -f db.yml"]),
    ]},
    Tool { programs: "helm helmfile", valued: "-n -f -e --namespace --kube-context", instead: SHOW_FIRST, rules: &[
        ask("kubernetes.helm", "uninstall|delete|del|un|destroy", "removes a release with its resources").examples(&["helm uninstall db -n prod", "helmfile destroy"], &["helm repo remove old", "helm upgrade db ."]),
    ]},
    Tool { programs: "eksctl kops flux argocd velero istioctl kubeadm talosctl skaffold", valued: "", instead: SHOW_FIRST, rules: &[
        ask("kubernetes.teardown", "... delete|destroy|uninstall|reset", "tears down a cluster or what runs in it").does(teardown)
            .examples(&["eksctl delete cluster --name prod", "argocd app delete shop", "kubeadm reset -f", "talosctl cluster destroy", "kops delete cluster a --yes"], &["eksctl get cluster", "kops delete cluster a"]),
    ]},
    Tool { programs: "talosctl", valued: "", instead: "Show the user the node's disks, and let them confirm.", rules: &[
        ask("kubernetes.talos-wipe", "wipe disk|lv|vg|pv", "erases a node's disk or volume").examples(&["talosctl -n node-1 wipe disk sdb", "talosctl wipe lv vg0/data"], &["talosctl -n node-1 get disks"]),
    ]},
    Tool { programs: "nomad consul vault", valued: "", instead: "Take a snapshot first, and let the user confirm.", rules: &[
        ask("kubernetes.nomad", "... stop", "removes a job and its history").with("-purge --purge").examples(&["nomad job stop -purge web", "nomad stop --purge web"], &["nomad job stop web"]),
        ask("secrets.consul", "kv delete", "deletes a tree of keys").with("-recurse --recurse").examples(&["consul kv delete -recurse app/", "consul kv delete --recurse app/"], &["consul kv get app/a"]),
        ask("secrets.vault", "kv|secrets destroy|disable|metadata", "destroys secrets for good")
            .does(|it| destroys_if(it.flags.operand(1) != Some("metadata") || it.flags.operand(2) == Some("delete")))
            .examples(&["vault kv metadata delete secret/a", "vault secrets disable kv"], &["vault kv metadata get secret/a"]),
    ]},
];

/// Without `--yes`, kOps only lists what would go. It deletes a secret at once.
fn teardown(it: &Use) -> Vec<Effect> {
    let is_preview = it.call.program() == "kops"
        && it.operand(0).is_none_or(|kind| is_one_of("cluster|ig|instance*", &kind));
    destroys_if(!is_preview || it.flags.has("-y --yes"))
}

/// A controller makes these again.
const SHORT_LIVED: &str =
    "po|pod|pods|job|jobs|job.batch|rs|replicaset|replicasets|event|events|lease|leases|hpa";

fn delete(it: &Use) -> Vec<Effect> {
    let is_short_lived = |word: &str| {
        word.split('/').next().unwrap_or(word).split(',').all(|kind| is_one_of(SHORT_LIVED, kind))
    };
    let mut kinds =
        it.operands().iter().enumerate().filter(|(at, word)| *at == 0 || word.contains('/'));
    let is_sweep = it.flags.has("--all")
        || it.flags.has("-A --all-namespaces") && !it.flags.has("--field-selector");
    destroys_if(
        it.flags.has("-f -k --filename --kustomize")
            || is_sweep
            || !kinds.all(|(_, word)| is_short_lived(word)),
    )
}
