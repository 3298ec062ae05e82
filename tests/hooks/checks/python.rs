use super::*;

#[test]
fn mypy_checks_the_project_or_the_files_that_it_is_told_to() {
    let Some(project) = python_project(&["mypy"]) else { return };
    project
        .save("ts-check", "app/a.py", "n: int = 'one'\n")
        .blocks_with("app/a.py:1: Incompatible types");
    project.write("pyproject.toml", "[tool.mypy]\r\nfiles = ['b.py']\r\n");
    project.save("ts-check", "b.py", "n: int = 1\n").assert_silent();
    project.write("pyproject.toml", "[tool.mypy]\nplugins = ['absent']\n");
    project.save("ts-check", "b.py", "n: int = 22\n").only_notices("Error importing plugin");
}

#[test]
fn pyright_is_used_where_it_is_configured() {
    let Some(project) = python_project(&["mypy", "pyright"]) else { return };
    project.write("pyrightconfig.json", "{}");
    project
        .save("ts-check", "a.py", "n: int = 'one'\n")
        .blocks_with("`pyright` fails")
        .assert_says("\na.py:1: Type");
    project.save("ts-check", "a.py", "n: int = 1\n").assert_silent();
    project.write("pyrightconfig.json", "{x");
    project.save("ts-check", "a.py", "n: int = 22\n").only_notices("could not be parsed");
    project.sh("rm pyrightconfig.json; printf '[tool.pyright]\\nstrict = [' > pyproject.toml");
    project.save("ts-check", "a.py", "n: int = 333\n").only_notices("`pyright` failed");
}

#[test]
fn flake8_passes_a_clean_file_and_its_own_mistakes_are_a_notice() {
    let Some(project) = python_project(&["flake8"]) else { return };
    project.write("setup.cfg", "[flake8]\r\nexclude = skip.py\r\n");
    project.save("lint-check", "a b.py", "x = 1\n").assert_silent();
    project.save("lint-check", "skip.py", "import os\n").assert_silent();
    project.write("setup.cfg", "[flake8]\nmax-line-length = long\n");
    project.save("lint-check", "a b.py", "import os\n").only_notices("`flake8` failed");
}

#[test]
fn a_syntax_error_is_reported_once_whichever_tool_is_first() {
    for tools in [["mypy", "ruff"], ["pyright", "flake8"]] {
        let Some(project) = python_project(&tools) else { return };
        project.write("a.py", "x = 1\ndef f(:\n");
        let mut hooks = ["ts-check", "build-check", "lint-check"];
        for _ in 0..2 {
            let mut edit = call(&project, "a.py");
            edit["tool_use_id"] = hooks[0].into();
            let answers = hooks.map(|it| project.checker(it).event("PostToolUse", edit.clone()));
            assert_eq!(answers.map(|it| it.blocks()), [true, false, false], "{tools:?} {hooks:?}");
            hooks.rotate_left(1);
        }
    }
}

#[test]
fn a_python_that_is_too_old_for_the_project_does_not_judge_its_syntax() {
    let project = python_project(&[]).unwrap();
    project.write("pyproject.toml", "[project]\nrequires-python = \">=3.99\"\n");
    project.save("build-check", "a.py", "x = 1\n").assert_silent();
    project.save("build-check", "a.py", "x ?= 1\n").only_notices("needs Python 3.99");
    project.write("pyproject.toml", "[project]\nrequires-python = \">=3.6,<3.99\"\n");
    project.save("build-check", "a.py", "x ?= 22\n").blocks_with("a.py:1: ");
}

#[test]
fn a_python_build_is_a_syntax_check_that_runs_nothing() {
    let Some(python) = tool("mypy").map(|it| it.canonicalize().unwrap().with_file_name("python3"))
    else {
        return;
    };
    let project = python_project(&[]).unwrap();
    std::os::unix::fs::symlink(python, project.path(".venv/bin/python3")).unwrap();
    project.save("build-check", "a.py", "\u{feff}open('ran', 'w')\r\n").assert_silent();
    project.save("build-check", "a.py", "x = 1\ndef f(:\n").blocks_with("a.py:2: ");
    assert_eq!(project.sh("ls"), "a.py\npyproject.toml\n");
    project.save("ts-check", "a.py", "n: int = 'one'\n").assert_silent();
}

#[test]
fn ruff_lints_and_formats_and_never_fixes() {
    let Some(project) = python_project(&["ruff"]) else { return };
    project.write("ruff.toml", "fix = true\nexclude = ['skip.py']\n[lint]\nselect = ['F']\n");
    project
        .save("lint-check", "a b.py", "import os\n")
        .blocks_with("a b.py:1: `os` imported but unused [F401]");
    assert_eq!(project.read("a b.py"), "import os\n");
    follow(&project, &project.save("format-check", "a b.py", "x=1\n"));
    assert_eq!(project.read("a b.py"), "x = 1\n");
    project.save("format-check", "bad.py", "def f(:\n").assert_silent();
    for hook in ["lint-check", "format-check"] {
        project.save(hook, "a b.py", "x = 1\n").assert_silent();
        project.save(hook, "skip.py", "import  os\n").assert_silent();
    }
    project.write("ruff.toml", "nonsense = 1\n");
    for hook in ["lint-check", "format-check"] {
        project.save(hook, "a b.py", "import  os\n").only_notices("`ruff");
    }
}

#[test]
fn black_formats_even_beside_ruff_and_flake8_lints() {
    let Some(project) = python_project(&["black", "flake8", "ruff"]) else { return };
    project.write(".flake8", "[flake8]\n");
    project.save("lint-check", "a.py", "import os\n").blocks_with("`flake8`").assert_says("[F401]");
    project.write("pyproject.toml", "[tool.ruff]\n");
    follow(&project, project.save("format-check", "a.py", "x=1\n").assert_says("black"));
    project.save("format-check", "a.py", &project.read("a.py")).assert_silent();
    project.save("format-check", "a.py", "def f(:\n").assert_silent();
    project.write("pyproject.toml", "[tool.black]\nline-length = 'long'\n");
    project.save("format-check", "a.py", "x=1\n").only_notices("`black` failed");
}

#[test]
fn pytest_runs_the_paired_file_and_its_status_decides() {
    let Some(project) = python_project(&["pytest"]) else { return };
    project.write(
        "tests/test_calc.py",
        "from calc import N\ndef test_n():\n    print('1 failed')\n    assert N == 1\n",
    );
    project.write("tests/test_other.py", "def test_other():\n    assert False\n");
    let save = |file, text| project.save("test-on-save", file, text);
    save("calc.py", "N = 1\n").assert_silent();
    save("calc.py", "N = 2\n").notes("tests/test_calc.py::test_n\n").omits("test_other");
    save("tests/test_empty.py", "").assert_silent();
    project.configure("[test-on-save]\nverdict = 'block'");
    save("calc.py", "").blocks_with("tests/test_calc.py [did not run]");
    project.write("pytest.ini", "[pytest]\naddopts = --nonsense\n");
    save("calc.py", "N = 1\n").only_notices("--nonsense");
}
