//! Commands in a new container.

use super::{firewall_in, fixture, tells_apart};

#[test]
fn a_container_may_delete_the_build_output_that_it_mounts() {
    let sandbox = fixture();
    let run = |mounts: &str, command: &str| format!("docker run --rm {mounts} node:20 {command}");
    let here = "-v \"$PWD\":/app -w /app";
    let build = run(here, "rm -rf dist");
    for (stopped, harmless) in [
        (run(here, "rm -rf drafts"), build.clone()),
        (run(here, "sh -c 'rm -rf /app/*'"), run(here, "sh -c 'cd /app && rm -rf dist/*'")),
        (run(here, "sh -c 'mv notes.md dist && rm -rf dist'"), build.clone()),
        (format!("mv drafts dist/ && {build}"), build.clone()),
        (run("-v ./shared:/dist", "rm -rf /dist"), run("-v ./dist:/out", "sh -c 'rm -rf /out/*'")),
        (run(here, "ssh db rm -rf /app/dist"), run("-v .:/w:z", "rm -rf /w/dist")),
        (run(&format!("{here} -v uploads:/app/dist"), "rm -rf dist"), build.clone()),
        (run(&format!("{here} -v uploads:/app/dist/up"), "rm -rf dist"), build.clone()),
        (run("-v \"$DIR\":/app", "rm -rf /app/dist"), build.clone()),
        (format!("DOCKER_HOST=ssh://db {build}"), build.clone()),
        (
            run("--mount type=bind,src=$HOME,dst=/h", "rm -rf /h"),
            run("--mount type=bind,source=$(pwd),target=/h", "rm -rf /h/dist"),
        ),
    ] {
        tells_apart(&firewall_in(&sandbox, "shop"), &[(&stopped, &harmless)]);
    }
}

#[test]
fn an_image_that_is_a_tool_is_read_as_that_tool() {
    let sandbox = fixture();
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            (
                "docker run rclone/rclone:1 purge r:a",
                "docker run rclone/rclone --dry-run purge r:a",
            ),
            (
                "docker run amazon/aws-cli --region us-east-1 s3 rm s3://a --recursive",
                "docker run amazon/aws-cli --region us-east-1 s3 ls s3://a --recursive",
            ),
            (
                "kubectl run x --image amazon/aws-cli --command -- aws s3 rm s3://a --recursive",
                "docker run --entrypoint echo amazon/aws-cli s3 rm s3://a --recursive",
            ),
        ],
    );
}
