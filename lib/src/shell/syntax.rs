//! The shape of a shell program, before anything is expanded.

use std::cell::OnceCell;
use std::rc::Rc;

/// Flat, so that a long line costs no depth.
pub type List = Vec<Pipeline>;

#[derive(Debug)]
pub struct Pipeline {
    /// What stands between it and the pipeline before.
    pub join: Join,
    pub commands: Vec<Command>,
    pub negated: bool,
    /// `&` follows it, which sends its whole `&&` and `||` chain to the background.
    pub background: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Join {
    Then,
    And,
    Or,
}

#[derive(Debug)]
pub struct Command {
    pub kind: Kind,
    pub redirects: Vec<Redirection>,
}

#[derive(Debug)]
pub enum Kind {
    Simple(Vec<Word>),
    Subshell(List),
    Group(List),
    /// Conditions with their bodies. `else` has an empty condition.
    If(Vec<(List, List)>),
    While {
        condition: List,
        until: bool,
        body: List,
    },
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// `[[ … ]]`, or `(( … ))` as one word.
    Test(Vec<Word>),
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// It ends in `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct Redirection {
    pub descriptor: Option<u32>,
    pub operator: &'static str,
    /// A heredoc's body is filled in at the end of its line.
    pub target: Rc<OnceCell<Word>>,
}

pub type Word = Vec<Part>;

#[derive(Debug, Clone)]
pub enum Part {
    /// Open to braces, `~` and globs.
    Bare(String),
    Quoted(String),
    /// The `NAME=`, `NAME+=` or `NAME[key]=` that opens a word.
    Assign(String),
    /// The `(…)` of an array assignment.
    Array(Vec<Word>),
    Parameter {
        parameter: Rc<Parameter>,
        quoted: bool,
    },
    Substitution {
        list: Rc<List>,
        quoted: bool,
    },
    /// The shell parses these only when it reaches them.
    Backticks {
        text: String,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process {
        list: Rc<List>,
        reads: bool,
    },
    Arithmetic(Word),
}

/// `${name[index] operator operand}`.
#[derive(Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub index: Option<String>,
    /// Empty for none, and for a form that is not understood, whose rest is the operand.
    pub operator: &'static str,
    pub operand: Word,
}
