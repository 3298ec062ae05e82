use std::fmt;

use serde_json::Value;

/// What a program printed. It displays as its readers would see it.
#[derive(Debug)]
pub struct Answer {
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

impl Answer {
    /// Null when stdout is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }

    pub fn asks(&self) -> bool {
        self.code == 0 && self.json()["hookSpecificOutput"]["permissionDecision"] == "ask"
    }

    pub fn blocks(&self) -> bool {
        self.code == 2
    }

    pub fn stops(&self) -> bool {
        self.asks() || self.blocks()
    }

    /// The id at the end of a guard's block.
    #[track_caller]
    pub fn allow_id(&self) -> &str {
        self.stderr.rsplit_once(" allow ").unwrap_or_else(|| panic!("no id in: {self}")).1.trim()
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr), (0, "", ""));
    }

    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        assert!(self.to_string().contains(words), "expected {words:?} in:\n{self}");
        self
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let json = self.json();
        let specific = &json["hookSpecificOutput"];
        if specific.is_null() && json["systemMessage"].is_null() {
            return write!(f, "exit {}\n{}{}", self.code, self.stdout, self.stderr);
        }
        if self.blocks() {
            // The id depends on the sandbox's path.
            let reason =
                self.stderr.rsplit_once(" allow ").map(|(start, _)| format!("{start} allow ID\n"));
            write!(f, "block {}", reason.as_ref().unwrap_or(&self.stderr))?;
        }
        let ask = if self.asks() { &specific["permissionDecisionReason"] } else { &Value::Null };
        for (kind, text) in [
            ("ask", ask),
            ("note", &specific["additionalContext"]),
            ("notice", &json["systemMessage"]),
        ] {
            if let Some(text) = text.as_str() {
                writeln!(f, "{kind} {text}")?;
            }
        }
        Ok(())
    }
}
