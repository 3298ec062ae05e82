//! The packages that a package manager is asked to add.

use std::path::PathBuf;

use tenter::dirs;
use tenter::shell::{Call, Flags, is_among};

use super::ecosystem::Ecosystem::{self, *};
use super::ecosystem::{Package, is_local, requirement, split_version};

struct Adder {
    program: &'static str,
    verbs: &'static str,
    ecosystem: Ecosystem,
    /// The flags that take a value, besides [`FOLDER_FLAGS`].
    valued: &'static str,
    /// With one of these the project gains nothing from outside.
    unless: &'static str,
}

const FOLDER_FLAGS: &str = "-C --prefix --dir --cwd --directory --project --manifest-path";
const NODE: &str = "--registry --tag --save-prefix --cache --loglevel --omit --include --userconfig --before \
    --install-strategy --cpu --os --libc --reporter --mode --network-timeout --backend --allow-build -F --filter";

#[rustfmt::skip]
const ADDERS: &[Adder] = &[
    Adder { program: "npm", verbs: "install i in add", ecosystem: Npm, valued: "-w --workspace --location", unless: "-g --global --no-save" },
    Adder { program: "pnpm", verbs: "add install i", ecosystem: Npm, valued: "", unless: "-g --global --workspace" },
    Adder { program: "yarn", verbs: "add", ecosystem: Npm, valued: "", unless: "" },
    Adder { program: "bun", verbs: "add a install i", ecosystem: Npm, valued: "-c", unless: "-g --global --no-save" },
    Adder { program: "cargo", verbs: "add", ecosystem: Cargo, unless: "--path -n",
        valued: "-F -p -Z --features --package --rename --git --branch --tag --rev --registry --target --path --base --color --config" },
    Adder { program: "uv", verbs: "add", ecosystem: Python, unless: "",
        valued: "-r -c -m -p -i -f -P --requirements --constraints --marker --optional --group --extra --package --python --script \
            --rev --tag --branch --bounds --index --default-index --index-url --extra-index-url --find-links --index-strategy \
            --upgrade-package --resolution --prerelease --exclude-newer --link-mode --cache-dir --config-file --color" },
    Adder { program: "poetry", verbs: "add", ecosystem: Python, unless: "",
        valued: "-G -E -P --group --extras --optional --python --platform --markers --source" },
    Adder { program: "go", verbs: "get", ecosystem: Go, valued: "-tags -modfile", unless: "-n" },
];

pub struct Request {
    pub ecosystem: Ecosystem,
    pub dir: PathBuf,
    pub packages: Vec<Package>,
}

/// What a script on disk installs is not the model's choice.
pub fn request(call: &Call) -> Option<Request> {
    let adder = ADDERS
        .iter()
        .find(|it| it.program == call.program() && call.is_local() && !call.is_from_disk)?;
    let (ecosystem, shared) = (adder.ecosystem, if adder.ecosystem == Npm { NODE } else { "" });
    let flags = Flags::parse(&call.args, &[adder.valued, FOLDER_FLAGS, shared].join(" "));
    let operands: Vec<_> = flags.operands.iter().map(|it| it.known().unwrap_or_default()).collect();
    let (verb, specs) = match &operands[..] {
        ["workspace", _, verb, specs @ ..] => (verb, specs),
        [toolchain, verb, specs @ ..] if toolchain.starts_with('+') => (verb, specs),
        all => all.split_first()?,
    };
    if !is_among(adder.verbs, verb) || flags.has(adder.unless) || flags.has("-h --help --dry-run") {
        return None;
    }
    let dir = dirs::normalize(&call.path(flags.value(FOLDER_FLAGS).map_or(".", |it| it)));
    let names =
        specs.iter().filter_map(|spec| name(ecosystem, spec)).filter(|name| !name.is_empty());
    Some(Request { ecosystem, dir, packages: names.map(|name| ecosystem.package(name)).collect() })
}

fn name(ecosystem: Ecosystem, spec: &str) -> Option<&str> {
    let (name, version) = split_version(spec);
    match ecosystem {
        _ if is_local(spec) || is_local(version) => None,
        Npm => Some(version.strip_prefix("npm:").map_or(name, |real| split_version(real).0)),
        Cargo => Some(name),
        Python => requirement(spec).filter(|(_, is_local)| !is_local).map(|(name, _)| name),
        // A module's path starts with a domain, which `all`, `go` and the standard library lack.
        Go => Some(name.trim_end_matches("/..."))
            .filter(|name| version != "none" && name.contains('.')),
    }
}
