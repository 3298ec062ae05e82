//! Disks, volumes, power, processes and accounts.

use tenter::shell::is_among;

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, block, destroys_if, is_one_of};

const THE_USERS: &str = "If this is really wanted, it is the user's to run.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs newfs_* blkdiscard", valued: "-t -L -b", instead: THE_USERS, rules: &[
        block("disk.format", "", "erases a disk").does(format)
            .examples(&["mkfs.ext4 /dev/sdb1", "mkfs -t xfs \"$DISK\"", "mkfs -V /dev/sdb1", "mkfs.fat -n BOOT /dev/sdb1"], &["mkfs.ext4 /tmp/disk.img", "mke2fs -n /dev/sdb1", "mkswap /swapfile"]),
    ]},
    Tool { programs: "wipefs", valued: "-o -t", instead: THE_USERS, rules: &[
        block("disk.wipefs", "", "erases a disk's signatures").with("-a --all -o --offset").without("-n --no-act").does(on_device)
            .examples(&["wipefs -a /dev/sdb"], &["wipefs /dev/sdb"]),
    ]},
    Tool { programs: "fdisk sfdisk gdisk cfdisk cgdisk", valued: "", instead: THE_USERS, rules: &[
        block("disk.partition", "", "rewrites a disk's partitions").without("-l -d -g -s -J -n -x -F -V --show-geometry --show-size --list-details --list --dump --json --no-act --list-free --verify").does(on_device)
            .examples(&["sfdisk --delete /dev/sda 1", "echo o | fdisk /dev/sdb"], &["fdisk -l /dev/sda", "sfdisk -d /dev/sda"]),
    ]},
    Tool { programs: "sgdisk", valued: "", instead: THE_USERS, rules: &[
        block("disk.sgdisk", "", "erases a disk's partitions").with("-Z -z -o -d --zap --zap-all --clear --delete").without("-P --pretend").does(on_device)
            .examples(&["sgdisk --zap-all /dev/sdb"], &["sgdisk -p /dev/sdb"]),
    ]},
    Tool { programs: "parted", valued: "-a", instead: THE_USERS, rules: &[
        block("disk.parted", "... mklabel|mktable|rm|mkpart|resizepart", "rewrites a disk's partitions").does(on_device)
            .examples(&["parted -s /dev/sdb mklabel gpt"], &["parted /dev/sdb print"]),
    ]},
    Tool { programs: "diskutil", valued: "", instead: THE_USERS, rules: &[
        block("disk.diskutil", "", "erases a disk").does(diskutil)
            .examples(&["diskutil eraseDisk APFS X disk2", "diskutil apfs deleteVolume disk3s1", "diskutil apfs deleteVolumeGroup 1", "diskutil zerodisk disk2", "diskutil resetFusion"],
                &["diskutil list", "diskutil erasevolume HFS+ RAM $(hdiutil attach -nomount ram://2048)"]),
    ]},
    Tool { programs: "cryptsetup", valued: "", instead: THE_USERS, rules: &[
        block("disk.cryptsetup", "luksFormat|luksErase|erase|luksKillSlot|luksRemoveKey", "makes an encrypted disk unreadable").does(on_device)
            .examples(&["cryptsetup luksFormat /dev/sdb1"], &["cryptsetup luksDump /dev/sdb1"]),
    ]},
    Tool { programs: "nvme", valued: "", instead: THE_USERS, rules: &[
        block("disk.nvme", "format|sanitize|delete-ns|write|write-uncor|write-zeroes", "erases a disk").examples(&["nvme format /dev/nvme0n1"], &["nvme list"]),
    ]},
    Tool { programs: "mdadm", valued: "", instead: THE_USERS, rules: &[
        block("disk.mdadm", "", "erases a disk").with("-C --create --zero-superblock")
            .examples(&["mdadm --zero-superblock /dev/sdb1", "mdadm -C /dev/md0 -l1 -n2 /dev/sdb /dev/sdc"], &["mdadm -w /dev/md0"]),
    ]},
    Tool { programs: "hdparm badblocks", valued: "", instead: THE_USERS, rules: &[
        block("disk.erase", "", "erases a disk").with("-w --security-erase --security-erase-enhanced --trim-sector-ranges --trim-sector-ranges-stdin --make-bad-sector --write-sector --repair-sector")
            .examples(&["badblocks -wsv /dev/sdb", "hdparm --write-sector 9 /dev/sdb"], &["badblocks -sv /dev/sdb", "hdparm -I /dev/sda"]),
    ]},
    Tool { programs: "lvremove vgremove pvremove lvreduce pvcreate", valued: "", instead: THE_USERS, rules: &[
        block("disk.lvm", "", "destroys a volume").without("-t --test").examples(&["lvremove -f vg0/data"], &["lvremove --test vg0/data"]),
    ]},
    Tool { programs: "zfs zpool", valued: "", instead: "Show the user what would go, and let them confirm. `zfs destroy` lists it with `-nv`.", rules: &[
        ask("disk.zfs", "destroy|rollback|labelclear", "destroys a dataset or what was written to it").without("-n")
            .examples(&["zfs destroy -r tank/data", "zpool destroy tank"], &["zfs destroy -nv tank/data", "zfs list"]),
    ]},
    Tool { programs: "btrfs", valued: "", instead: THE_USERS, rules: &[
        ask("disk.btrfs", "su* d*", "deletes a subvolume").examples(&["btrfs subvolume delete /data", "btrfs su d /data"], &["btrfs subvolume list /"]),
    ]},
    Tool { programs: "shutdown reboot poweroff halt", valued: "", instead: THE_USERS, rules: &[
        block("power.off", "", "shuts the machine down").without("-c -k -w --show --wtmp-only").examples(&["sudo shutdown -h now", "reboot"], &["shutdown -c", "last reboot"]),
    ]},
    Tool { programs: "systemctl loginctl launchctl", valued: "-H -M -t -p", instead: THE_USERS, rules: &[
        block("power.systemctl", "poweroff|reboot|halt|kexec|soft-reboot|emergency|rescue|suspend|hibernate|hybrid-sleep|suspend-then-hibernate", "shuts the machine down")
            .examples(&["systemctl reboot"], &["systemctl restart nginx"]),
    ]},
    Tool { programs: "init telinit", valued: "", instead: THE_USERS, rules: &[
        block("power.init", "0|1|6", "shuts the machine down").examples(&["init 0"], &["init 3"]),
    ]},
    Tool { programs: "kill", valued: "", instead: "Name the process that you mean.", rules: &[
        ask("process.kill-all", "", "ends every process, with all their unsaved work").without("-0 -l").does(kill)
            .examples(&["kill -9 -1", "kill -s KILL -- -1", "sudo kill -9 1"], &["kill -1 4242", "kill -9 4242", "kill %1"]),
    ]},
    Tool { programs: "pkill killall killall5", valued: "-u -U -s -g -t -P -F --signal --user --euid --uid", instead: "Name the process that you mean.", rules: &[
        ask("process.kill-every", "", "ends every process of a user, with all their unsaved work").without("-0 -l -P -t -F --parent --terminal --pidfile").does(kill_every)
            .examples(&["pkill -9 -u \"$USER\"", "killall5", "pkill -f ."], &["pkill -u \"$USER\" node", "killall node", "pkill -u \"$USER\" -t pts/3"]),
    ]},
    Tool { programs: "crontab", valued: "-u", instead: "Save it first with `crontab -l > FILE`.", rules: &[
        ask("system.crontab", "", "deletes every scheduled job").with("-r").examples(&["crontab -r"], &["crontab -l"]),
        ask("system.crontab-replace", "", "replaces every scheduled job").without("-l -e -n -T -V").does(replace_crontab)
            .instead("Keep the others: `(crontab -l; echo 'JOB') | crontab -`.")
            .examples(&["echo '@daily job' | crontab -", "crontab /dev/null"], &["(crontab -l; echo '@daily job') | crontab -", "echo '@daily job' | crontab -n -"]),
    ]},
    Tool { programs: "userdel deluser", valued: "", instead: THE_USERS, rules: &[
        ask("system.user", "", "deletes an account and its home folder").with("-r --remove --remove-home --remove-all-files")
            .examples(&["userdel -r deploy"], &["deluser deploy docker"]),
    ]},
    Tool { programs: "gpg gpg2", valued: "", instead: "Export the key first.", rules: &[
        ask("system.gpg-key", "", "deletes a secret key").with("--delete-secret-key[s] --delete-secret-and-public-key[s]")
            .examples(&["gpg --delete-secret-keys ABCD"], &["gpg --list-secret-keys"]),
    ]},
    Tool { programs: "virsh lxc incus multipass limactl colima VBoxManage vboxmanage vagrant wsl wsl.exe", valued: "", instead: "Stop the machine instead, which keeps its disk.", rules: &[
        ask("system.virtual-machine", "delete|remove|rm|undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert|unregistervm|purge|rebuild", "deletes a virtual machine or its disk").does(virtual_machine)
            .examples(&["virsh undefine db --remove-all-storage", "colima delete", "lxc rm db", "incus rebuild images:debian/12 db", "limactl remove db", "multipass delete -p db", "VBoxManage unregistervm db --delete", "VBoxManage unregistervm db -delete-all"],
                &["virsh shutdown db", "multipass delete db", "VBoxManage unregistervm db"]),
        ask("system.lxc-volume", "storage volume delete|rm", "deletes a volume and the data in it").examples(&["lxc storage volume delete default data"], &["lxc storage volume list default"]),
        ask("system.incus-snapshot", "snapshot delete|remove|rm|restore", "deletes a snapshot, or what was written since").does(|it| destroys_if(it.call.program() == "incus"))
            .examples(&["incus snapshot delete db monday", "incus snapshot remove db monday", "incus snapshot restore db monday"], &["incus snapshot create db monday"]),
        ask("system.vagrant", "destroy", "deletes a virtual machine").does(|it| destroys_if(it.call.program() == "vagrant"))
            .examples(&["vagrant destroy -f"], &["vagrant halt", "virsh destroy db"]),
        ask("system.wsl", "", "deletes a distribution with all its files").with("--unregister").examples(&["wsl --unregister Ubuntu"], &["wsl --list"]),
    ]},
];

/// Image files are fair game.
fn on_device(it: &Use) -> Vec<Effect> {
    let is_device = |path: &str| {
        path.starts_with("/dev/") && !path.starts_with("/dev/loop")
            || tenter::shell::unknown::may_be_absolute(path) && !path.contains('.')
    };
    destroys_if(it.call.args.iter().any(|arg| is_device(arg)))
}

/// Only to the ext family is `-n` a dry run.
fn format(it: &Use) -> Vec<Effect> {
    let is_ext = is_among("mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4", it.call.program());
    if is_ext && it.flags.has("-n") { Vec::new() } else { on_device(it) }
}

/// Its verbs may be in any case. A disk that was just made in memory holds nothing.
fn diskutil(it: &Use) -> Vec<Effect> {
    const ERASES: &str = "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat|resetfusion|deletecontainer|deletevolume*";
    let is_in_memory =
        it.operands().last().and_then(|disk| it.line.producer(disk)).is_some_and(|call| {
            call.program() == "hdiutil" && call.args.iter().any(|arg| arg.starts_with("ram://"))
        });
    destroys_if(
        !is_in_memory && it.operands().iter().any(|word| is_one_of(ERASES, &word.to_lowercase())),
    )
}

/// Multipass and VirtualBox keep the disk unless told otherwise, and WSL's operands are a command.
fn virtual_machine(it: &Use) -> Vec<Effect> {
    destroys_if(match (it.call.program(), it.subcommand().pop()) {
        ("multipass", Some("delete")) => it.flags.has("-p --purge"),
        (_, Some("unregistervm")) => it.flags.has("-delete --delete -delete-all --delete-all"),
        (program, _) => !program.starts_with("wsl"),
    })
}

fn kill(it: &Use) -> Vec<Effect> {
    // A first `-1` is the signal, unless it is all there is.
    let args = &it.call.args;
    let is_hangup = args.first().is_some_and(|it| is_among("-1 -HUP -SIGHUP", it));
    destroys_if(
        args.iter().skip(1).any(|it| it.as_str() == "-1")
            || !is_hangup && args.last().is_some_and(|it| it.as_str() == "1") && it.call.is_local(),
    )
}

fn kill_every(it: &Use) -> Vec<Effect> {
    let is_everything =
        it.operand(0).map_or(it.flags.has("-u -U --user --euid --uid"), |pattern| {
            matches!(&*pattern, "." | ".*" | "" | "systemd" | "init")
        });
    destroys_if(is_everything || it.call.program() == "killall5")
}

fn replace_crontab(it: &Use) -> Vec<Effect> {
    let is_read_first =
        it.line.calls.iter().any(|call| {
            call.program() == "crontab" && call.args.iter().any(|it| it.as_str() == "-l")
        });
    destroys_if(!is_read_first && it.operand(0).is_none_or(|file| is_among("- /dev/null", &file)))
}
