//! The wrappers, one row each.

use crate::shell::Place;

/// What the words after a wrapper's own are.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// A program and its arguments.
    Words,
    /// The same, run by the current shell.
    Builtin,
    /// Joined and given to a shell. With none, that shell reads standard input.
    Text,
    /// One alone is a command line. More are a program and its arguments.
    TextOrWords,
    /// Each a command line.
    EachText,
    /// Not a command: only a `script` flag gives one.
    Nothing,
}

/// Names of programs, subcommands and flags are lists with spaces between them.
pub struct Wrapper {
    /// The program, then each subcommand.
    pub words: &'static [&'static str],
    /// Flags that take a value.
    pub valued: &'static str,
    pub takes: Takes,
    /// How many operands of its own come first, such as a host or a duration.
    pub operands: usize,
    /// Where there is a `--`, the command starts after it.
    pub uses_dashes: bool,
    /// Flags whose value is a command line.
    pub script: &'static str,
    /// Flags whose value is the command's directory.
    pub chdir: &'static str,
    /// It runs the command in folders of its own choosing.
    pub roams: bool,
    /// Flags with which it runs nothing.
    pub unless: &'static str,
    pub place: Place,
}

const fn wraps(words: &'static [&'static str], valued: &'static str) -> Wrapper {
    let (takes, place) = (Takes::Words, Place::Local);
    Wrapper {
        words,
        valued,
        takes,
        operands: 0,
        uses_dashes: false,
        script: "",
        chdir: "",
        roams: false,
        unless: "",
        place,
    }
}

const fn remote(words: &'static [&'static str], valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { place: Place::Remote, operands, ..wraps(words, valued) }
}

/// A remote shell whose command is a flag's value.
const fn remote_by(
    words: &'static [&'static str],
    valued: &'static str,
    script: &'static str,
) -> Wrapper {
    Wrapper { takes: Takes::Text, script, operands: 1, ..remote(words, valued, 0) }
}

const DOCKER: &str = "docker podman nerdctl finch";
const COMPOSE: &str = "docker-compose podman-compose";
const DOCKER_FLAGS: &str = "-a -c -e -f -h -l -m -p -u -v -w -H --add-host --cap-add --context --cpus --device --entrypoint \
    --env --env-file --file --gpus --host --hostname --index --label --link --memory --mount --name --net --network --platform \
    --profile --project-directory --project-name --publish --pull --restart --shm-size --tmpfs --user --volume --volumes-from --workdir \
    --cap-drop --dns --expose --group-add --ip --ipc --log-driver --log-opt --pid --security-opt --ulimit --userns --annotation --ansi --attach \
    --blkio-weight --blkio-weight-device --cgroup-parent --cgroupns --cidfile --config --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime \
    --cpu-shares --cpuset-cpus --cpuset-mems --detach-keys --device-cgroup-rule --device-read-bps --device-read-iops --device-write-bps \
    --device-write-iops --dns-option --dns-search --domainname --env-from-file --health-cmd --health-interval --health-retries \
    --health-start-interval --health-start-period --health-timeout --ip6 --isolation --kernel-memory --label-file --link-local-ip --log-level \
    --mac-address --memory-reservation --memory-swap --memory-swappiness --network-alias --oom-score-adj --parallel --pids-limit --progress \
    --runtime --stop-signal --stop-timeout --storage-opt --sysctl --tlscacert --tlscert --tlskey --uts --volume-driver";
/// Images whose entry point is a tool, so that their arguments are its own.
#[rustfmt::skip]
pub const IMAGES: &[(&str, &str)] = &[
    ("alpine/git", "git"), ("alpine/helm", "helm"), ("amazon/aws-cli", "aws"), ("bitnami/kubectl", "kubectl"),
    ("hashicorp/terraform", "terraform"), ("minio/mc", "mc"), ("rclone/rclone", "rclone"),
];
const KUBECTL_FLAGS: &str = "-c -n -f -s -v --as --as-group --request-timeout --server --token --cluster --container --context --env --image --kubeconfig --namespace --restart --user";
const SSH_FLAGS: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const NPM_FLAGS: &str =
    "-p -c -w -C --package --call --workspace --prefix --cwd --loglevel --registry";
const UV_FLAGS: &str = "-p -w --directory --env-file --extra --from --group --index --package --project --python --spec --with --with-requirements \
    -b -c -C -f -i -P --cache-dir --color --config-file --config-setting --constraints --default-index --exclude-newer --extra-index-url --find-links \
    --index-strategy --index-url --link-mode --no-extra --no-group --only-group --overrides --prerelease --python-platform --refresh-package \
    --reinstall-package --resolution --upgrade-package --with-editable";
const HATCH_FLAGS: &str =
    "-e -f -i -p -x --cache-dir --config --data-dir --env --exclude --filter --include --project";
const PIXI_FLAGS: &str = "-e -m --auth-file --concurrent-downloads --concurrent-solves --environment --manifest-path --pinning-strategy \
    --pypi-keyring-provider --tls-root-certs";
const AWS_EXEC_FLAGS: &str = "--ca-bundle --cli-connect-timeout --cli-read-timeout --cluster --color --command --container --endpoint-url \
    --output --profile --query --region --task";
const KAMAL_FLAGS: &str =
    "-c -d -e -h -r --config-file --destination --env --hosts --roles --version";
const SU_FLAGS: &str = "-c -g -G -s -u -w --command --group --session-command --shell --supp-group --user --whitelist-environment";
const WATCHEXEC_FLAGS: &str = "-d -e -E -f -F -i -j -o -s -w -W --color --debounce --delay-run --emit-events-to --env --exts --filter \
    --filter-file --filter-prog --fs-events --ignore --ignore-file --map-signal --on-busy-update --project-origin --shell --signal --socket \
    --stop-signal --stop-timeout --timeout --watch --watch-file --watch-non-recursive --workdir --wrap-process";
const ANSIBLE_FLAGS: &str = "-a -B -c -e -f -i -l -m -M -P -t -T -u --args --become-method --become-user --connection --extra-vars --forks \
    --inventory --key-file --limit --module-name --private-key --timeout --user --vault-id --vault-password-file";

#[rustfmt::skip]
pub static WRAPPERS: &[Wrapper] = &[
    // The shell's own, and the system's.
    Wrapper { takes: Takes::Builtin, unless: "-v -V", ..wraps(&["command builtin noglob nocorrect"], "") },
    wraps(&["exec"], "-a"),
    Wrapper { chdir: "-D --chdir", unless: "-l -e -v -V --list --edit --validate --version", ..wraps(&["sudo pkexec"], "-a -c -C -D -g -h -p -R -r -T -t -U -u --auth-type --login-class --chdir --chroot --close-from --command-timeout --group --host --other-user --prompt --role --type --user") },
    Wrapper { chdir: "-D --chdir", ..wraps(&["run0"], "-D -g -u --background --chdir --description --group --machine --nice --property --setenv --slice --unit --user") },
    Wrapper { unless: "-C -L", ..wraps(&["doas"], "-a -C -u") },
    Wrapper { script: "-S --split-string", chdir: "-C --chdir", ..wraps(&["env genv"], "-a -C -L -P -S -u -U --argv0 --chdir --split-string --unset") },
    Wrapper { takes: Takes::Text, script: "-c --command --session-command", operands: 2, ..wraps(&["su"], SU_FLAGS) },
    Wrapper { takes: Takes::Text, script: "-c", operands: 1, ..wraps(&["sg"], "-c") },
    Wrapper { script: "-c --command", ..wraps(&["runuser"], SU_FLAGS) },
    // BSD's takes the command after its file.
    Wrapper { script: "-c --command", operands: 1, ..wraps(&["script"], "-B -c -E -I -m -o -O -T --command --echo --log-in --log-io --log-out --log-timing") },
    Wrapper { operands: 1, ..wraps(&["timeout gtimeout"], "-k -s --kill-after --signal") },
    Wrapper { operands: 1, script: "-c --command", ..wraps(&["flock"], "-c -E -w --command --conflict-exit-code --timeout --wait") },
    Wrapper { operands: 1, unless: "-p", ..wraps(&["taskset chrt gosu su-exec"], "-D -P -T") },
    Wrapper { operands: 1, ..wraps(&["faketime"], "-p --date-prog") },
    wraps(&["time gtime"], "-f -o --format --output"),
    wraps(&["nice ionice"], "-c -n --adjustment --class --classdata"),
    wraps(&["stdbuf"], "-e -i -o --error --input --output"),
    wraps(&["strace"], "-a -b -e -E -I -o -O -p -P -s -S -u -U -X --attach --env --output --string-limit --trace --trace-path --user"),
    wraps(&["ltrace"], "-a -A -D -e -F -l -n -o -p -s -u -w -x --library --output"),
    wraps(&["caffeinate"], "-t -w"),
    // Its `-e` is left out, as `-arm64e` would end in it. The value reads as a setting anyway.
    wraps(&["arch"], "-arch -d"),
    wraps(&["sandbox-exec"], "-D -f -n -p"),
    Wrapper { operands: 1, ..wraps(&["lockf"], "-t") },
    wraps(&["sshpass"], "-d -f -p"),
    wraps(&["xvfb-run"], "-e -f -n -p -s -w --auth-file --error-file --server-args --server-num --wait"),
    wraps(&["systemd-run"], "-E -p -u --description --gid --nice --on-active --on-calendar --property --setenv --slice --uid --unit"),
    wraps(&["nohup setsid busybox toybox chronic unbuffer fakeroot proxychains proxychains4 torsocks valgrind cross-env corepack shx"], ""),
    Wrapper { takes: Takes::Text, ..wraps(&["watch cross-env-shell"], "-n -q --equexit --interval") },
    Wrapper { takes: Takes::Text, ..wraps(&["entr"], "") },
    Wrapper { takes: Takes::Text, chdir: "--workdir", ..wraps(&["watchexec"], WATCHEXEC_FLAGS) },
    Wrapper { takes: Takes::Text, operands: 16, ..wraps(&["at batch"], "-f -q -t") },
    Wrapper { takes: Takes::EachText, ..wraps(&["concurrently"], "-c -n -p -s --names --prefix --prefix-colors") },
    Wrapper { takes: Takes::EachText, ..wraps(&["hyperfine"], "-m -r -w --runs --warmup --export-json --export-markdown") },
    Wrapper { takes: Takes::Nothing, script: "-x --exec", ..wraps(&["nodemon"], "-d -e -i -P -w -x --config --delay --exec --ext --ignore --signal --watch") },
    Wrapper { takes: Takes::Text, chdir: "-c", ..wraps(&["tmux", "new new-session new-window neww"], "-c -e -f -F -L -n -s -S -t -T -x -y") },
    Wrapper { takes: Takes::Text, chdir: "-c", ..wraps(&["tmux", "split-window splitw"], "-c -e -F -l -L -p -S -t") },
    Wrapper { takes: Takes::Text, chdir: "-c", ..wraps(&["tmux", "run run-shell"], "-c -d -f -L -S -t") },
    Wrapper { takes: Takes::EachText, ..wraps(&["tmux", "send send-keys"], "-c -f -L -N -S -t") },

    // Language and environment managers.
    Wrapper { script: "-c --call", ..wraps(&["npx pnpx bunx"], NPM_FLAGS) },
    Wrapper { takes: Takes::Text, chdir: "--cwd", ..wraps(&["bun", "exec"], "--cwd") },
    // With a choice of packages, `exec` is followed into each of them like a script.
    Wrapper { script: "-c --call", chdir: "--cwd", unless: "-w --workspace --workspaces", ..wraps(&["npm yarn bun", "exec dlx x"], NPM_FLAGS) },
    Wrapper { chdir: "-C --dir", unless: "-c -r -F --recursive --filter --shell-mode", ..wraps(&["pnpm", "exec dlx"], "-C -F --dir --filter --loglevel --package") },
    Wrapper { uses_dashes: true, ..wraps(&["nx", "exec"], "") },
    Wrapper { chdir: "-C --directory", ..wraps(&["poetry", "run"], "-C -P --directory --project") },
    Wrapper { chdir: "--directory", ..wraps(&["uv", "run"], UV_FLAGS) },
    wraps(&["pipx", "run"], "-i --backend --cooldown --fetch-python --index-url --pip-args --python --python-args --spec --with"),
    wraps(&["pipenv", "run"], "--pypi-mirror --python"),
    Wrapper { chdir: "--working-dir", unless: "-j -l --json --list", ..wraps(&["pdm", "run"], "-c -k -p --config --env --env-file --project --skip --venv --working-dir") },
    wraps(&["hatch", "run"], HATCH_FLAGS),
    wraps(&["hatch", "env", "run"], HATCH_FLAGS),
    Wrapper { unless: "-l --list", ..wraps(&["rye", "run"], "--pyproject") },
    Wrapper { takes: Takes::TextOrWords, unless: "-n --dry-run", ..wraps(&["pixi", "run"], PIXI_FLAGS) },
    wraps(&["uv", "tool", "run"], UV_FLAGS),
    wraps(&["uvx"], UV_FLAGS),
    Wrapper { chdir: "--cwd", ..wraps(&["conda mamba micromamba", "run"], "-a -e -n -p -r --attach --cwd --env --label --name --prefix --relocate-prefix --root-prefix") },
    wraps(&["bundle bundler rbenv pyenv asdf composer", "exec"], ""),
    Wrapper { uses_dashes: true, operands: 16, script: "-c --command", chdir: "-C --cd", ..wraps(&["mise rtx", "exec x"], "-c -C -E -j --cd --command --env --jobs") },
    Wrapper { uses_dashes: true, script: "--command", ..wraps(&["doppler", "run"], "-c -p --command --config --project") },
    Wrapper { uses_dashes: true, script: "-c --command", ..wraps(&["infisical", "run"], "-c --command --env --path --projectId") },
    wraps(&["railway", "run"], "-e -s --environment --service"),
    wraps(&["devbox", "run"], "-c -e --config --env --env-file --environment"),
    Wrapper { uses_dashes: true, ..wraps(&["dotenvx", "run"], "-e -f -fk --convention --env --env-file --env-keys-file --ignore --profile --token") },
    Wrapper { operands: 1, ..wraps(&["direnv", "exec"], "") },
    Wrapper { uses_dashes: true, ..wraps(&["op", "run"], "--env-file") },
    wraps(&["nvm fnm", "exec"], "--using"),
    wraps(&["volta", "run"], "--env --node --npm --pnpm --yarn"),
    Wrapper { uses_dashes: true, operands: 1, ..wraps(&["aws-vault chamber", "exec"], "-d -t --duration --mfa-token --region") },
    Wrapper { uses_dashes: true, ..wraps(&["env-cmd"], "-e -f --environments --file") },
    Wrapper { uses_dashes: true, ..wraps(&["dotenv"], "-c -e -f -v") },
    Wrapper { takes: Takes::Nothing, script: "--run --command", operands: 16, ..wraps(&["nix-shell"], "--command --run") },
    Wrapper { takes: Takes::Text, roams: true, ..wraps(&["git", "submodule", "foreach"], "-C -c") },
    Wrapper { takes: Takes::Nothing, script: "-x --exec", operands: 1, ..wraps(&["git", "rebase"], "-C -c -x --exec --onto") },
    wraps(&["git", "bisect", "run"], "-C -c"),
    wraps(&["tenter", "evidence", "run"], "--kind"),
    Wrapper { uses_dashes: true, ..wraps(&["tenter", "mutate"], "--file --replace --test") },

    // Other machines, and containers.
    Wrapper { takes: Takes::Text, unless: "-G -N -O -V", ..remote(&["ssh autossh mosh"], SSH_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", ..remote(&[DOCKER, "exec"], DOCKER_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", ..remote(&[DOCKER, "compose container", "exec"], DOCKER_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", ..remote(&[DOCKER, "compose", "run"], DOCKER_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", ..remote(&[COMPOSE, "exec run"], DOCKER_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", place: Place::Throwaway, ..remote(&[DOCKER, "run"], DOCKER_FLAGS, 1) },
    Wrapper { chdir: "-w --workdir", place: Place::Throwaway, ..remote(&[DOCKER, "container", "run"], DOCKER_FLAGS, 1) },
    Wrapper { uses_dashes: true, ..remote(&["kubectl oc k", "exec rsh debug"], KUBECTL_FLAGS, 1) },
    Wrapper { uses_dashes: true, place: Place::Throwaway, ..remote(&["kubectl oc k", "run"], KUBECTL_FLAGS, 1) },
    Wrapper { uses_dashes: true, ..remote(&["lxc incus multipass", "exec"], "", 1) },
    Wrapper { takes: Takes::Text, ..remote(&["heroku", "run"], "-a -r -s --app --remote --size", 0) },
    Wrapper { takes: Takes::Text, ..remote(&["adb", "shell"], "-H -P -s", 0) },
    Wrapper { takes: Takes::Text, ..remote(&["kamal", "app server", "exec"], KAMAL_FLAGS, 0) },
    Wrapper { takes: Takes::Text, ..remote(&["kamal", "accessory", "exec"], KAMAL_FLAGS, 1) },
    remote(&["chroot"], "-g -G -u --groups --userspec", 1),
    remote_by(&["vagrant", "ssh"], "-c --command", "-c --command"),
    remote_by(&["fly flyctl", "ssh", "console"], "-a -A -c -C -g -o -r -t -u --access-token --address --app --command --config --container --machine --org --process-group --region --user", "-C --command"),
    Wrapper { unless: "--dry-run", ..remote_by(&["gcloud", "compute", "ssh"], "--command --container --project --ssh-flag --ssh-key-file --zone", "--command") },
    remote_by(&["aws", "ecs", "execute-command"], AWS_EXEC_FLAGS, "--command"),
    Wrapper { takes: Takes::Nothing, unless: "--list-hosts", ..remote_by(&["ansible"], ANSIBLE_FLAGS, "-a --args") },
];
