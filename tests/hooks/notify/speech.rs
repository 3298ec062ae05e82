use tenter_testkit::{Sandbox, tool, wait_until};

use super::{alone, calls, stand_in, token};

const HOOK: &str = "notify-local-tts";

#[test]
fn it_speaks_the_summary_or_the_first_sentence_as_plain_words() {
    let sandbox =
        Sandbox::new().file("~/.claude/tenter.toml", "[notify-local-tts]\nmax_chars = 60");
    stand_in(&sandbox, "espeak-ng", "");
    sandbox.transcript().prompt("Go.").text("m", "An earlier reply.");
    let long = "word ".repeat(50);
    for (place, (reply, said)) in [
        (
            "Summary: old\n\nMore.\n**Summary:** all *three* [tests](http://a.b) pass",
            "all three tests pass",
        ),
        (
            "🟢 ## Report\n```sh\nrm x\n```\nFixed `a_b` it, see https://a.b/c. Then more.",
            "Fixed it, see.",
        ),
        ("--help $(touch pwned) [[k]] is the flag", "--help $(touch pwned)   k   is the flag"),
        (&long, &long[..59]),
        ("```\nonly code\n```", "Finished."),
    ]
    .into_iter()
    .enumerate()
    {
        alone(&sandbox, HOOK).session(&place.to_string()).stop(reply).assert_silent();
        assert_eq!(
            calls(&sandbox, place + 1)[place],
            format!("espeak-ng <-a><50><--stdin> project. {said}")
        );
    }
    alone(&sandbox, HOOK).stop(&format!("The key is {}.", token()));
    assert!(!calls(&sandbox, 6)[5].contains(&token()[4..]) && !sandbox.path("pwned").exists());
}

#[test]
fn it_is_silent_when_muted_headless_empty_or_just_announced() {
    let sandbox = Sandbox::new();
    let (hook, tenter) = (alone(&sandbox, HOOK), alone(&sandbox, "tenter"));
    hook.stop("No program can say this.").assert_silent();
    tenter.clone().args(["say", "Nor this."]).run().assert_silent();

    stand_in(&sandbox, "say", "");
    tenter.clone().args(["say", "--mute"]).run().assert_says("Muted");
    hook.stop("Muted.");
    tenter.clone().args(["say", "Muted."]).run();
    tenter.clone().args(["say", "--unmute"]).run();
    hook.clone().headless().stop("Headless.");
    hook.stop(" ");
    hook.stop("One.");
    hook.stop("Too soon.");
    calls(&sandbox, 1);
    tenter.args(["say", "--wait", "-5 degrees"]).run().assert_silent();
    assert_eq!(
        calls(&sandbox, 2),
        ["say <-f><-> [[volm 0.5]] project. One.", "say <-f><-> [[volm 0.5]] -5 degrees"]
    );
}

#[test]
fn the_first_program_that_works_speaks_and_leaves_no_audio_behind() {
    let config =
        "[audio]\ncommand = ['own', '-x']\npiper_model = '~/v.onnx'\nvoice = 'en'\nvolume = 0.25";
    let sandbox = Sandbox::new().file("~/.claude/tenter.toml", config);
    stand_in(&sandbox, "own", "exit 1");
    stand_in(&sandbox, "piper", "stat -c %a \"$4\" > ~/mode");
    stand_in(&sandbox, "paplay", "exit 1");
    stand_in(&sandbox, "spd-say", "");
    stand_in(&sandbox, "espeak-ng", "");
    alone(&sandbox, "tenter").args(["say", "--wait"]).stdin("-v hello").assert_silent();
    let calls = calls(&sandbox, 4).join("\n").replace(sandbox.home.to_str().unwrap(), "~");
    insta::assert_snapshot!(calls, @r"
    own <-x> -v hello
    piper <--model><~/v.onnx><--output_file><~/.local/state/tenter/playing.wav> -v hello
    paplay <--volume=16384><~/.local/state/tenter/playing.wav>
    spd-say <-y><en><-w><-i><-50><--><-v hello>
    ");
    assert!(
        sandbox.read("~/mode") == "600\n"
            && !sandbox.path("~/.local/state/tenter/playing.wav").exists()
    );
}

#[test]
fn playback_is_detached_and_one_at_a_time() {
    let sandbox = Sandbox::new();
    let waits = "for n in {1..600}; do [ -e ~/go ] || sleep 0.1; done; echo end >> ~/calls";
    stand_in(&sandbox, "espeak-ng", waits);
    alone(&sandbox, HOOK).stop("One.").assert_silent();
    alone(&sandbox, "tenter").args(["say", "Two."]).run().assert_silent();
    calls(&sandbox, 1);
    std::thread::sleep(std::time::Duration::from_millis(300));
    sandbox.write("~/go", "");
    assert_eq!(
        calls(&sandbox, 4).iter().map(|it| it == "end").collect::<Vec<_>>(),
        [false, true, false, true]
    );
}

#[test]
fn the_bell_is_a_file_or_a_chime_and_a_project_cannot_set_it() {
    let config = "[notify-local-tts]\nmode = 'bell'\nsound_path = 'ding.wav'\nsummary_only = true";
    let sandbox = Sandbox::new().file("~/.claude/tenter.toml", config);
    stand_in(&sandbox, "aplay", "cp \"$2\" ~/part && mv ~/part ~/played.wav");
    alone(&sandbox, HOOK).stop("No label.");
    alone(&sandbox, HOOK).stop("Summary: done");
    wait_until(|| sandbox.path("~/played.wav").exists());
    let read = "import wave; w = wave.open('../played.wav'); print(w.getnchannels(), len(w.readframes(99999)))";
    assert_eq!(sandbox.program("python3").args(["-c", read]).run().stdout, "1 33074\n");

    sandbox.write("~/ding.wav", "");
    sandbox.write(".claude/tenter.toml", "[notify-local-tts]\nmode = 'voice'");
    alone(&sandbox, HOOK).session("2").stop("Summary: done").assert_says("only the user's own");
    assert!(calls(&sandbox, 2)[1].ends_with("/ding.wav>"));
}

#[test]
fn the_real_espeak_speaks_into_a_file() {
    let Some(espeak) = tool("espeak-ng") else { return };
    let script =
        format!("#!/bin/sh\n{} \"$@\" -w ~/part && /bin/mv ~/part ~/said.wav\n", espeak.display());
    let sandbox = Sandbox::new().file("~/bin/espeak-ng", script);
    let seconds = |reply: &str| {
        alone(&sandbox, HOOK).session(reply).stop(reply).assert_silent();
        wait_until(|| sandbox.path("~/said.wav").exists());
        let audio = std::fs::read(sandbox.path("~/said.wav")).unwrap();
        std::fs::remove_file(sandbox.path("~/said.wav")).unwrap();
        assert!(audio.starts_with(b"RIFF") && audio[44..].iter().any(|byte| *byte != 0));
        audio.len() as f64 / 44_100.0
    };
    assert!(
        seconds("--version is now printed by every one of the tools.") > seconds("Done.") + 1.0
    );
}

#[test]
fn the_transcript_is_only_a_fallback_and_the_speech_server_gets_half_a_minute() {
    let sandbox = Sandbox::new();
    stand_in(&sandbox, "spd-say", "");
    sandbox.transcript().prompt("Go.").text("m1", "Narration.").text("m2", "The closing reply.");
    alone(&sandbox, HOOK).event("Stop", serde_json::json!({})).assert_silent();
    assert!(calls(&sandbox, 1)[0].ends_with("<project. The closing reply.>"));
    alone(&sandbox, "tenter").args(["say", "--wait"]).stdin("word ".repeat(400)).assert_silent();
    assert_eq!(calls(&sandbox, 2)[1].matches("word").count(), 90);
}
