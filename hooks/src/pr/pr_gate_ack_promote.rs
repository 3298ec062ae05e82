use tenter::prelude::*;

hook! {
    /// Remembers that the user approved a pull request gate's question.
    ///
    /// A gate cannot see the answer to its ask, but a command that ran was approved. The same
    /// findings then pass for 7 days, until there is a new commit. A command that was refused,
    /// blocked or interrupted approves nothing. Without this hook the gates ask every time.
    name: "pr-gate-ack-promote",
    on: &[PostToolUse.of("Bash"), PostToolUseFailure.of("Bash")],
    example: r#"{"tool_input":{"command":"gh pr create --fill"},"tool_response":{}}"#,
    run: |ctx| super::ask::settle(ctx).map(|()| Verdict::PASS),
}
