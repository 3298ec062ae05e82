use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

fn made(makefile: &str, line: &str) -> Vec<String> {
    let (overrides, goals): (Vec<_>, Vec<_>) =
        words(line).into_iter().partition(|word| word.contains('='));
    let overrides = overrides.iter().filter_map(|word| word.split_once('='));
    let overrides: Vec<_> = overrides.map(|(name, value)| (name.into(), value.into())).collect();
    make(makefile, &goals, &overrides, &|path| {
        (path == "more.mk").then(|| "X = more\ninclude more.mk\n".into())
    })
}

fn shown(texts: Vec<String>) -> String {
    texts.join(" | ").replace(UNKNOWN, "?")
}

#[test]
#[rustfmt::skip]
fn make_agrees_with_the_real_one() {
    for (makefile, line) in [
        (".PHONY: a\na: b c | d\n\t@echo $@ $< $^\nb: c\n\t-echo b\nc: ; echo c # d\nd:\n\techo d\n", ""),
        ("a:\n\techo a\nb:\n\techo b\n.DEFAULT_GOAL := b\n", ""),
        ("A = $(B)\nC := $(A)x\nB = b\nB += c\nD ?= d\nD ?= e\na:\n\techo $(A) ${D} $$x $(RM)\n", "a"),
        ("A = 1\noverride B = 2\na:\n\techo $(A) $(B)\n", "A=3 B=4"),
        ("A = x \\\n    y # z\na:\n\techo $(A) \\\n\t  two\n\n# note\n\techo three\n", ""),
        ("A = 1\nifeq ($(A),2)\nB = x\nelse ifneq '$(A)' '1'\nB = y\nelse\nB = z\nendif\na:\nifdef A\n\techo $(B)\nelse\n\techo no\nendif\n", ""),
        ("S = a.c d/b.c\na:\n\techo $(S:.c=.o) $(patsubst %.c,o/%.o,$(S)) $(addprefix p/,$(notdir $(S))) $(dir $(S)) $(filter-out a.%,$(S)) $(sort b a b)\n", ""),
        ("define say\n@echo $(1)\necho again\nendef\na:\n\t$(call say,hi)\n\techo $(foreach d,x y,$(d)/z) $(if $(strip ),p,q)\n", ""),
        ("a: X = 1\na: b\nb:\n\techo $(X)\nX = 2\nc:\n\techo $(X)\n", "a c"),
        ("say-%:\n\techo $*\nx.o y.o: %.o: say-%\n\techo $@ $<\n", "say-hi y.o"),
        ("a::\n\techo 1\na::\n\techo 2\nb:\n\techo 3\nb:\n\techo 4\n", "a b"),
        ("a: b\n\techo a\nb: a\n\techo b\n", ""),
        (".RECIPEPREFIX = >\nexport A := 1\na b:\n> echo $@ $(A)\n", "b a b"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Makefile"), makefile).unwrap();
        let mut real = Command::new("make");
        real.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&folder);
        let real = real.arg("-ns").args(words(line)).output().unwrap();
        assert_eq!(made(makefile, line).join("\n"), String::from_utf8_lossy(&real.stdout).trim_end(), "{makefile}");
    }
}

#[test]
#[rustfmt::skip]
fn make_leaves_to_the_shell_or_unknown_what_it_cannot_know() {
    for (makefile, expected) in [
        ("\u{feff}A = x\r\na:\r\n\trm $(A) $(B) $(HOME) \u{100001}\r\n", "rm x ? ${HOME} \u{100001}"),
        ("a:\n\trm $(shell ls) $(wildcard *.o)\n\t$(MAKE) b\n", "rm $(ls) *.o | make b"),
        ("A := $(shell date)\na:\n\tls\n", "date | ls"),
        ("A = x\nifdef CI\nA = y\nendif\na:\nifdef CI\n\tls $(A)\nelse\n\tpwd\nendif\n", "ls ? | pwd"),
        (".ONESHELL:\na:\n\t@cd x\n\tls\n", "cd x\nls"),
        ("-include more.mk absent.mk\na:\n\tls $(X)\n", "ls more"),
        ("A = $(A)\na:\n\tls $(A)\n", "ls ?"),
    ] {
        assert_eq!(shown(made(makefile, "")), expected, "{makefile}");
    }
}

#[test]
#[rustfmt::skip]
fn just_runs_what_its_manual_says() {
    for (justfile, line, expected) in [
        ("# it's first\r\na: b && c\r\n  @ls a\r\n\r\n  -ls \\\r\n    2\r\nb:\r\n  ls b\r\nc: b\r\n  ls c\r\n", "", "ls b | ls a | ls 2 | ls c"),
        ("a:\n  ls a\n[default]\n@b:\n  ls b\n", "", "ls b"),
        ("alias x := b\na:\n  ls a\nb:\n  ls b\n", "x a", "ls b | ls a"),
        ("a:\n  ls a\n", "absent", ""),
        ("d := e / 'x' + \"y\"\ne := 'e'\na:\n  ls {{d}} {{ `pwd` }} {{{{z}} {{env('Q')}}\n", "", "ls e/xy $(pwd) {{z}} ?"),
        ("e := 'e'\na:\n  ls {{e}}\n", "e=f a", "ls f"),
        ("a p q='x:y' *r:\n  ls {{p}} {{q}} {{r}}.\n", "a 1", "ls 1 x:y ."),
        ("a p +r:\n  ls {{p}} {{r}}\n", "a 1 2 3", "ls 1 2 3"),
        ("a: (b 'x') (b 'y') (b 'x')\nb p:\n  ls {{p}}\n", "", "ls x | ls y"),
        ("v := if 'a' == 'b' {\n 'x'\n} else { 'y' }\na:\n  ls {{v}} {{home_directory()}}\n", "", "ls y ${HOME}"),
        ("export D := 'x y'\na $p:\n  ls $D ${p} $q\n", "a 1", "D='x y'\np=1\nls $D ${p} $q"),
        ("set shell := ['bash', '-c']\na:\n  #!/usr/bin/env bash\n  cd x\n  ls\n", "", "cd x\nls"),
        ("a:\n  #!/usr/bin/env python3\n  f()\n", "", "/usr/bin/env python3 <<'END_OF_RECIPE'\nf()\nEND_OF_RECIPE"),
        ("[unix]\n[working-directory: 'x']\na:\n  ls\n[windows]\na:\n  dir\n", "a", "cd x\nls"),
        ("v := v\na: a\n  ls {{v}}\n", "", "ls ?"),
    ] {
        assert_eq!(shown(just(justfile, &words(line))), expected, "{justfile}");
    }
}

#[test]
fn growth_is_bounded() {
    let doubling = |line: fn(usize) -> String| (1..60).map(line).collect::<String>();
    let makefile =
        doubling(|n| format!("V{n} = $(V{0})$(V{0})\n", n - 1)) + "V0 = x\na:\n\tls $(V59)\n";
    let justfile =
        doubling(|n| format!("v{n} := v{0} + v{0}\n", n - 1)) + "v0 := 'x'\na:\n  ls {{v59}}\n";
    for texts in
        [made(&makefile, ""), just(&justfile, &[]), just("a p='': (a p + 'x') (a p + 'y')\n", &[])]
    {
        assert!(texts.contains(&unknown()));
    }
}

const PIECES: &str = "a b é : := = + ( ) { } {{ }} $ $( % , ; # \\ ' \" ` [ ] && \n \n \n\t \t if else ifeq endif define endef call foreach";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn line_ends_do_not_matter(pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').chain([" "; 6]).collect::<Vec<_>>()), 0..30)) {
        let text = format!("a:{}", pieces.concat());
        let crlf = text.replace('\n', "\r\n");
        prop_assert_eq!(made(&text, ""), made(&crlf, ""));
        prop_assert_eq!(just(&text, &[]), just(&crlf, &[]));
    }
}
