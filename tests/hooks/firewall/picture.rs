//! The README's picture is drawn from what the programs really print.

use tenter_testkit::{binary, workspace};

use super::{firewall_in, fixture};

#[test]
fn the_picture_in_the_readme_is_current() {
    let sandbox = fixture();
    let (discard, script) = ("git checkout -- .", "rm -rf dist && git wipe");
    let told = firewall_in(&sandbox, "shop").headless().bash(discard);
    // The id depends on the sandbox's path.
    let told = told.stderr.replace(told.allow_id(), "ID");
    let check = sandbox.program(binary("tenter")).dir("~/code/shop").env("CLICOLOR_FORCE", "1");
    let steps = check.args(["check", script]).run().stdout;
    let screen = format!(
        "\x1b[1m● Bash({discard})\x1b[0m\n\x1b[31m{told}\x1b[0m\n\x1b[1m$ tenter check '{script}'\x1b[0m\n{steps}"
    );

    let (picture, path) =
        (anstyle_svg::Term::new().render_svg(&screen), workspace().join("docs/block.svg"));
    if std::env::var_os("TENTER_TEST_UPDATE").is_some() {
        std::fs::write(&path, &picture).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == picture,
        "run this test with TENTER_TEST_UPDATE=1"
    );
}
