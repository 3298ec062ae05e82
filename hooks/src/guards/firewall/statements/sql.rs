//! SQL, in whichever dialect.

use std::collections::HashSet;

use tenter::shell::unknown::is_unknown;

use super::tokens::{Kind, MYSQL, STANDARD, Token, split_outside, starts, tokenize};

const MAX_DEPTH: usize = 8;
const HOLDS_DATA: &str =
    "table tables database schema keyspace tablespace dataset catalog columnfamily";
/// Words between a verb and the name that it acts on.
const FILLER: &str = "if not exists table only from ignore low_priority quick [";
/// A BEGIN that is followed by one of these opens a block, not a transaction.
const VERBS: &str = "delete update truncate drop insert create alter select";

pub fn loss(text: &str) -> Option<String> {
    // A backslash before a quote is an escape far more often than the end of a string.
    let escapes = text
        .match_indices("\\'")
        .any(|(at, _)| !text[..at].ends_with('\'') && !text[at + 2..].starts_with([',', ')', ';']));
    let mut session = Session::default();
    session.read(&tokenize(text, if escapes || text.contains('`') { MYSQL } else { STANDARD }), 0);
    session.lost.or(session.pending)
}

#[derive(Default)]
struct Session {
    /// What this text made, in lower case: `table`, `table column`, and `copied table`.
    expendable: HashSet<String>,
    in_transaction: bool,
    /// A loss that a rollback would still take back.
    pending: Option<String>,
    lost: Option<String>,
}

impl Session {
    fn read(&mut self, tokens: &[Token], depth: usize) {
        let ends = |token: &Token| {
            token.is(";")
                || token.kind == Kind::ClientCommand
                || token.starts_line && token.is("go")
        };
        let mut in_routine = false;
        for statement in tokens.split(ends) {
            // The body of a trigger or procedure does not run when it is defined.
            let defines = starts(statement, &["create"])
                && statement.iter().take(8).any(|token| token.is("trigger procedure function"));
            in_routine |= defines && statement.iter().any(|token| token.is("begin"));
            if in_routine {
                in_routine = !starts(statement, &["end"])
                    || starts(statement, &["end", "if loop while case repeat"]);
            } else {
                self.statement(statement, depth);
            }
        }
    }

    fn statement(&mut self, tokens: &[Token], depth: usize) {
        let [verb, rest @ ..] = tokens else { return };
        if depth > MAX_DEPTH {
            return;
        }
        let has = |words| rest.iter().any(|token| token.is(words));
        let loss = match verb.text.to_ascii_lowercase().as_str() {
            _ if verb.kind != Kind::Word => None,
            "begin" | "start" if depth == 0 && !has(VERBS) => {
                self.in_transaction = true;
                None
            }
            "rollback" | "abort" if depth == 0 && !has("to") => {
                (self.in_transaction, self.pending) = (false, None);
                None
            }
            "commit" | "end" if depth == 0 => {
                self.in_transaction = false;
                self.pending.take()
            }
            "explain" if !has("analyze analyse") => None,
            "explain" | "begin" | "declare" | "if" | "else" | "elsif" | "for" | "while" | "use"
            | "set" => {
                return self.inner_statement(rest, depth);
            }
            "do" | "execute" | "exec" => {
                let code = rest.iter().find(|token| matches!(token.kind, Kind::Quoted('$' | '\'')));
                if let Some(code) = code.filter(|_| !has("|"))
                    && (verb.is("do") || starts(rest, &["format immediate ("]) || rest.len() == 1)
                {
                    self.read(&tokenize(code.text, STANDARD), depth + 1);
                }
                None
            }
            "with" => {
                for part in split_outside(rest, "as materialized")
                    .filter(|part| starts(part, &["(", "delete update"]))
                {
                    self.statement(&part[1..group_end(part)], depth + 1);
                }
                return self.inner_statement(rest, depth);
            }
            "create" => self.create(rest),
            "insert" if starts(rest, &["overwrite"]) && !has("partition directory") => {
                self.existing(&rest[1..]).map(|name| format!("replaces every row of {name}"))
            }
            "insert" => {
                self.note_copy(rest);
                None
            }
            "drop" => self.drop(rest),
            "truncate" if !starts(rest, &["("]) => {
                self.existing(rest).map(|name| format!("empties the table {name}"))
            }
            "delete" if touches_every_row(rest) => {
                self.existing(rest).map(|name| format!("deletes every row of {name}"))
            }
            "update" if has("set") && touches_every_row(rest) => {
                let table = split_outside(rest, "set").next().unwrap_or(rest);
                self.existing(table)
                    .filter(|name| !self.fills_new_columns(name, &rest[table.len()..]))
                    .map(|name| format!("overwrites every row of {name}"))
            }
            "alter" if starts(rest, &["table"]) => self.alter(rest),
            _ => None,
        };
        // No database can take back the dropping of a database.
        let undoable = self.in_transaction && !starts(tokens, &["drop", "database"]);
        let slot = if undoable { &mut self.pending } else { &mut self.lost };
        *slot = slot.take().or(loss);
    }

    /// Reads the statement that follows a prefix or a condition.
    fn inner_statement(&mut self, tokens: &[Token], depth: usize) {
        let prefix =
            split_outside(tokens, "delete update truncate drop insert create alter do execute")
                .next();
        self.statement(&tokens[prefix.map_or(0, <[_]>::len)..], depth + 1);
    }

    /// The first of the listed names that may hold data which is nowhere else.
    fn existing(&self, tokens: &[Token]) -> Option<String> {
        split_outside(tokens, ",").map(|item| name(item).0).find(|name| {
            let name = name.to_lowercase();
            !name.is_empty()
                && !self.expendable.contains(&name)
                && !["#", "temp.", "pg_temp."].iter().any(|start| name.starts_with(start))
        })
    }

    fn note(&mut self, name: String) {
        // Two unknown names need not be the same.
        if !name.contains(is_unknown) {
            self.expendable.insert(name.to_lowercase());
        }
    }

    fn create(&mut self, tokens: &[Token]) -> Option<String> {
        let at = tokens.iter().take(4).position(|token| token.is(HOLDS_DATA))?;
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        before
            .iter()
            .all(|token| token.is("or replace temp temporary global local unlogged virtual"))
            .then_some(())?;
        if before.iter().any(|token| token.is("temp temporary"))
            || before.len() < 2 && !starts(after, &["if"])
        {
            self.note(name(after).0);
        } else if starts(before, &["or", "replace"]) {
            return self
                .existing(after)
                .map(|name| format!("replaces the {} {name}", tokens[at].text.to_lowercase()));
        }
        None
    }

    /// SQLite changes a table by copying all its rows to a new one and dropping the old.
    fn note_copy(&mut self, tokens: &[Token]) {
        let mut parts = split_outside(tokens, "into from").skip(1);
        if let (Some(target), Some(source)) = (parts.next(), parts.next())
            && self.expendable.contains(&name(target).0.to_lowercase())
            && let (source, []) = name(source)
        {
            self.note(format!("copied {source}"));
            self.expendable.remove(&name(target).0.to_lowercase());
        }
    }

    fn drop(&mut self, tokens: &[Token]) -> Option<String> {
        let [kind, names @ ..] = tokens else { return None };
        if kind.is("owned") {
            return Some("drops everything that a role owns".into());
        }
        let name = self.existing(names).filter(|_| kind.is(HOLDS_DATA))?;
        let copied = names.iter().all(|token| !token.is(","))
            && self.expendable.contains(&format!("copied {}", name.to_lowercase()));
        (!copied)
            .then(|| format!("drops the {} {name}", kind.text.to_lowercase().trim_end_matches('s')))
    }

    fn alter(&mut self, tokens: &[Token]) -> Option<String> {
        let (table, changes) = name(tokens);
        self.existing(&tokens[..tokens.len() - changes.len()])?;
        split_outside(changes, ",").find_map(|change| {
            let [verb, rest @ ..] = change else { return None };
            let column = name(&rest[usize::from(starts(rest, &["column"]))..]).0;
            let key = format!("{table} {column}");
            if verb.is("add") && !rest.iter().any(|token| token.is("exists")) {
                self.note(key);
                None
            } else if verb.is("drop truncate") && starts(rest, &["partition"]) {
                Some(format!("deletes a partition of {table}"))
            } else if verb.is("delete") && touches_every_row(rest) {
                Some(format!("deletes every row of {table}"))
            } else {
                let keeps_data = starts(rest, &["constraint index key primary foreign check unique default trigger projection"]);
                (verb.is("drop") && !keeps_data && !self.expendable.contains(&key.to_lowercase())).then(|| format!("drops the column {column} of {table}"))
            }
        })
    }

    fn fills_new_columns(&self, table: &str, set: &[Token]) -> bool {
        split_outside(set.get(1..).unwrap_or_default(), ",").all(|item| {
            self.expendable.contains(&format!("{table} {}", name(item).0).to_lowercase())
        })
    }
}

/// The dotted name that the tokens start with, and what follows it.
fn name<'t, 'a>(tokens: &'t [Token<'a>]) -> (String, &'t [Token<'a>]) {
    let mut rest = &tokens[tokens.iter().take_while(|token| token.is(FILLER)).count()..];
    let mut name = String::new();
    while let [part, after @ ..] = rest {
        if !part.is("[ ]") {
            if !part.is(".") && !name.is_empty() && !name.ends_with('.') || part.is("( , *") {
                break;
            }
            name += part.text;
        }
        rest = after;
    }
    (name, rest)
}

/// Where the parenthesis that the tokens start with closes.
fn group_end(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0
    });
    end.unwrap_or(tokens.len())
}

fn touches_every_row(tokens: &[Token]) -> bool {
    if split_outside(tokens, "limit top join").nth(1).is_some() {
        return false;
    }
    match split_outside(tokens, "where").nth(1) {
        Some(condition) => split_outside(condition, "returning order")
            .next()
            .is_some_and(|condition| always_true(condition, 0)),
        None => !may_end_in_a_condition(tokens),
    }
}

/// Unknown text at the end may be a WHERE, unless it stands for the table or a value.
fn may_end_in_a_condition(tokens: &[Token]) -> bool {
    let [.., before, last] = tokens else { return false };
    let fills_a_place = before.is("from = .") && last.text.starts_with(is_unknown);
    last.kind == Kind::Word && last.text.ends_with(is_unknown) && !fills_a_place
}

fn always_true(condition: &[Token], depth: usize) -> bool {
    let number = |token: &Token| token.text.parse::<i64>().ok();
    let holds = |term: &[Token]| match term {
        [open, inside @ .., _] if open.is("(") && group_end(term) == term.len() - 1 => {
            depth < MAX_DEPTH && always_true(inside, depth + 1)
        }
        [only] => only.is("true") || number(only).is_some_and(|n| n != 0),
        [not, only] => not.is("not") && only.is("false 0"),
        [_, like, pattern] if like.is("like ilike") => pattern.text == "%",
        [left, equals, right] if equals.is("=") => {
            left.text == right.text
                && left.kind == right.kind
                && left.kind != Kind::Mark
                && !left.text.contains(is_unknown)
        }
        [left, operator @ .., right] => {
            number(left).zip(number(right)).is_some_and(|(left, right)| {
                match operator.iter().map(|token| token.text).collect::<String>().as_str() {
                    "<" => left < right,
                    ">" => left > right,
                    "<=" => left <= right,
                    ">=" => left >= right,
                    "==" => left == right,
                    "<>" | "!=" => left != right,
                    _ => false,
                }
            })
        }
        [] => false,
    };
    split_outside(condition, "or").any(|branch| split_outside(branch, "and").all(holds))
}
