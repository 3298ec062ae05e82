//! How each language is written.

use super::Language;

/// What a quoted piece of source is.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoted {
    /// Only a backslash and the closing quote can be escaped.
    Raw,
    Plain,
    Template,
    Command,
    Words,
    Pattern,
    /// A pattern and its replacement.
    Substitution,
}
use Quoted::*;

pub struct Syntax {
    /// Start and end.
    pub comments: &'static [(&'static str, &'static str)],
    pub quotes: &'static [(&'static str, Quoted)],
    /// Prefixes after which the writer picks the quote.
    pub quote_operators: &'static [(&'static str, Quoted)],
    /// What opens an expression in a template.
    pub interpolation: &'static str,
    pub heredoc: Option<&'static str>,
    /// Variables start with `$` or `@`, and `.` joins strings.
    pub sigils: bool,
    /// `/…/` is a pattern.
    pub patterns: bool,
    /// A call needs no parentheses.
    pub bare_calls: bool,
}

pub fn of(language: Language) -> &'static Syntax {
    match language {
        Language::Python => &PYTHON,
        Language::JavaScript => &JAVASCRIPT,
        Language::Ruby => &RUBY,
        Language::Perl => &PERL,
        Language::Php => &PHP,
    }
}

static PYTHON: Syntax = Syntax {
    comments: &[("#", "\n")],
    quotes: &[("\"\"\"", Plain), ("'''", Plain), ("\"", Plain), ("'", Plain)],
    quote_operators: &[],
    interpolation: "{",
    heredoc: None,
    sigils: false,
    patterns: false,
    bare_calls: false,
};

static JAVASCRIPT: Syntax = Syntax {
    comments: &[("//", "\n"), ("/*", "*/"), ("#!", "\n")],
    quotes: &[("\"", Plain), ("'", Plain), ("`", Template)],
    interpolation: "${",
    patterns: true,
    ..PYTHON
};

#[rustfmt::skip]
static RUBY: Syntax = Syntax {
    comments: &[("#", "\n"), ("\n=begin", "\n=end"), ("\n__END__", "\0")],
    quotes: &[("\"", Template), ("'", Raw), ("`", Command)],
    quote_operators: &[
        ("%w", Words), ("%W", Words), ("%i", Words), ("%q", Raw), ("%Q", Template),
        ("%x", Command), ("%r", Pattern), ("%", Template),
    ],
    interpolation: "#{",
    heredoc: Some("<<"),
    sigils: false,
    patterns: true,
    bare_calls: true,
};

#[rustfmt::skip]
static PERL: Syntax = Syntax {
    comments: &[
        ("#", "\n"), ("\n=pod", "\n=cut"), ("\n=head", "\n=cut"), ("\n=begin", "\n=cut"),
        ("\n__END__", "\0"), ("\n__DATA__", "\0"),
    ],
    quote_operators: &[
        ("qw", Words), ("qq", Template), ("qx", Command), ("qr", Pattern), ("q", Raw),
        ("m", Pattern), ("s", Substitution), ("tr", Substitution), ("y", Substitution),
    ],
    interpolation: "@{",
    sigils: true,
    ..RUBY
};

static PHP: Syntax = Syntax {
    comments: &[("//", "\n"), ("#", "\n"), ("/*", "*/"), ("?>", "<?"), ("<?php", "")],
    quotes: RUBY.quotes,
    interpolation: "{$",
    heredoc: Some("<<<"),
    sigils: true,
    ..PYTHON
};
