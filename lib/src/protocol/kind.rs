//! The events that the client raises, and what each lets a hook do.

macro_rules! event_kinds {
    ($($name:ident)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum EventKind { $($name),* }

        impl EventKind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name)),* }
            }
        }
    };
}

event_kinds! {
    SessionStart SessionEnd Setup InstructionsLoaded UserPromptSubmit UserPromptExpansion
    PreSkillShellCommand PreToolUse PermissionRequest PermissionDenied PostToolUse
    PostToolUseFailure PostToolBatch Notification MessageDisplay Stop StopFailure Interrupt
    SubagentStart SubagentStop TeammateIdle TaskCreated TaskCompleted PreCompact PostCompact
    PreModelSwitch PostModelSwitch Elicitation ElicitationResult ConfigChange CwdChanged
    FileChanged DirectoryAdded WorktreeCreate WorktreeRemove
}

use EventKind::*;

impl EventKind {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// Whether a block here keeps a tool call from running.
    pub fn precedes_call(self) -> bool {
        matches!(self, PreToolUse | PreSkillShellCommand)
    }

    /// Whether it is about one call of a tool.
    pub fn has_call(self) -> bool {
        self.precedes_call()
            || matches!(
                self,
                PermissionRequest | PermissionDenied | PostToolUse | PostToolUseFailure
            )
    }

    /// Whether the client takes `additionalContext` here. Elsewhere it discards the whole answer.
    pub(super) fn takes_note(self) -> bool {
        matches!(
            self,
            SessionStart
                | UserPromptSubmit
                | PreToolUse
                | PostToolUse
                | PostToolUseFailure
                | PostToolBatch
                | Stop
                | SubagentStart
                | SubagentStop
        )
    }

    /// Whether a `systemMessage` here reaches the user. Around a compaction it reaches the model.
    pub fn takes_notice(self) -> bool {
        !matches!(
            self,
            PreCompact
                | PostCompact
                | SessionEnd
                | Notification
                | StopFailure
                | ConfigChange
                | SubagentStart
                | SubagentStop
        )
    }
}
