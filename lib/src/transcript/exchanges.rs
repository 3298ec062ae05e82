//! Past tool calls, each with its result.

use std::collections::VecDeque;
use std::iter;

use jiff::Timestamp;

use super::{Item, ToolResult, Transcript};
use crate::context::Context;
use crate::protocol::row::TOOL_USE;

/// A call that has waited for its result through this many later calls will not get one.
const MAX_WAITING: usize = 32;

pub struct Exchange {
    /// What a hook would have been given after the call, but for the result.
    pub ctx: Context,
    /// `None` where the transcript does not have it yet.
    pub result: Option<ToolResult>,
    pub time: Option<Timestamp>,
}

impl Transcript {
    /// The calls of the wanted tools from `offset` on, in the order that they ended. The offset moves
    /// to where a later reading must start, so the newest exchanges may be given again then.
    pub fn exchanges<'a>(
        &'a self,
        offset: &'a mut u64,
        is_wanted: impl Fn(&str) -> bool + 'a,
    ) -> impl Iterator<Item = Exchange> + 'a {
        let (mut read, mut waiting, mut ready) = (*offset, VecDeque::new(), VecDeque::new());
        let (mut next, mut calls) = (self.reader(&mut read, TOOL_USE), 0);
        let mut is_at_end = false;
        iter::from_fn(move || {
            while ready.is_empty() && !is_at_end {
                let Some(row) = next(&mut read) else {
                    *offset = waiting.front().map_or(read, |(_, start, _)| *start);
                    ready.extend(waiting.drain(..).map(|(_, _, exchange)| exchange));
                    is_at_end = true;
                    break;
                };
                match row.item {
                    Item::Assistant(part) => {
                        calls += part.calls.len();
                        waiting.retain(|(number, ..)| calls - number < MAX_WAITING);
                        for call in part.calls.into_iter().filter(|call| is_wanted(&call.tool)) {
                            let ctx = Context::new(call.into_event(row.cwd.as_deref()));
                            let exchange = Exchange { ctx, result: None, time: row.time };
                            waiting.push_back((calls, row.offset, exchange));
                        }
                    }
                    Item::Results(results) => {
                        for result in results {
                            let is_its =
                                |it: &Exchange| it.ctx.event.call_id() == Some(&result.call);
                            let at = waiting.iter().position(|(_, _, it)| is_its(it));
                            if let Some((_, _, it)) = at.and_then(|at| waiting.remove(at)) {
                                ready.push_back(Exchange { result: Some(result), ..it });
                            }
                        }
                    }
                    _ => {}
                }
            }
            ready.pop_front()
        })
    }
}
