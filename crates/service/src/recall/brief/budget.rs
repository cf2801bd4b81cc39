//! Choosing the lines and passages that fit in a brief's budget of items and tokens.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{Id, Refusal, limits};
use kith_projections::answer::Renderer;
use kith_recall::packing::{self, Candidate};

use super::{
    conflicts, item,
    passages::{self, QuotablePassage},
    plan::Plan,
    ranking::RankedLine,
    tokens::estimate_tokens,
    wording,
};
use crate::validation::number_within;

/// Tokens that are reserved for the headings and closing notes, which depend on what is chosen.
const CLOSING_TOKENS: usize = 40;
/// With fewer tokens than this, a heading has only the person's name.
const SMALL_BUDGET_TOKENS: usize = 800;

/// The most items and estimated tokens that a brief may have.
#[derive(Clone, Copy)]
pub struct Budget {
    pub items: usize,
    tokens: usize,
}

/// A plan that is being filled, with what it has cost so far.
struct PlanBuilder<'a> {
    renderer: &'a Renderer<'a>,
    plan: Plan,
    spent_tokens: usize,
    /// The words of messages that a chosen line already gives word for word. They are not quoted
    /// again.
    already_shown: Vec<SourceSpan>,
}

/// Some words of a message, by their byte offsets.
struct SourceSpan {
    source: Id,
    span: Range<usize>,
}

impl Budget {
    /// Applies the defaults, and refuses a number that is out of range.
    pub fn new(items: Option<usize>, tokens: Option<usize>) -> Result<Budget, Refusal> {
        let items = items.unwrap_or(limits::BRIEF_ITEMS);
        let tokens = tokens.unwrap_or(limits::BRIEF_TOKENS);
        let allowed_tokens = limits::BRIEF_TOKENS_MIN..=limits::BRIEF_TOKENS_MAX;
        Ok(Budget {
            items: number_within("max_items", items, 1..=limits::BRIEF_ITEMS_MAX)?,
            tokens: number_within("max_tokens", tokens, allowed_tokens)?,
        })
    }

    /// Whether there are too few tokens to give a summary in each heading.
    pub fn is_small(self) -> bool {
        self.tokens < SMALL_BUDGET_TOKENS
    }

    fn half(self) -> Budget {
        Budget { items: self.items.div_ceil(2), tokens: self.tokens / 2 }
    }

    /// Adds to `plan` as many of the lines and passages as fit.
    ///
    /// If the task has a topic, essential lines come first but get at most half of the budget.
    /// Passages come next, and then the remaining lines. A task with no topic asks about its
    /// people, so all lines come before any passage.
    pub fn fill(
        self,
        renderer: &Renderer,
        plan: Plan,
        lines: &[RankedLine],
        quotable: &[QuotablePassage],
        has_topic: bool,
    ) -> Plan {
        let mut lines = lines.to_vec();
        conflicts::mark_conflicts(renderer, &mut lines);
        lines.sort_by_key(|ranked| {
            // Two claims that conflict share this id, which keeps them next to each other.
            let pair_id = ranked
                .line
                .conflicts_with
                .map_or(ranked.line.id, |other| other.max(ranked.line.id));
            std::cmp::Reverse((ranked.score, pair_id, ranked.line.id))
        });
        let lines = lines.iter().unique_by(|ranked| ranked.line.id).collect_vec();
        let spent_tokens = estimate_tokens(&wording::render(renderer, &plan).text) + CLOSING_TOKENS;
        let mut builder = PlanBuilder { renderer, plan, spent_tokens, already_shown: Vec::new() };
        let mut waiting = lines;
        if has_topic && !quotable.is_empty() {
            waiting
                .retain(|ranked| !(ranked.is_essential && builder.add_line(ranked, self.half())));
            builder.add_passages(quotable, self);
        }
        waiting.sort_by_key(|ranked| !ranked.is_essential);
        waiting.retain(|ranked| !builder.add_line(ranked, self));
        if !has_topic {
            builder.add_passages(quotable, self);
        }
        builder.plan.truncated |= !waiting.is_empty();
        self.trim(renderer, builder.plan)
    }

    /// Removes items until the rendered text fits, since the costs that were added up while filling
    /// leave out some of it. Passages go first, then lines, and then subjects.
    fn trim(self, renderer: &Renderer, mut plan: Plan) -> Plan {
        while estimate_tokens(&wording::render(renderer, &plan).text) > self.tokens {
            plan.truncated = true;
            if plan.passages.pop().is_none()
                && plan.lines.pop().is_none()
                && plan.subjects.pop().is_none()
            {
                break;
            }
        }
        plan
    }
}

impl PlanBuilder<'_> {
    /// Adds a line if it fits. It returns `false` if the line has to wait for lack of room, and
    /// `true` if it was added or cannot be shown at all.
    fn add_line(&mut self, ranked: &RankedLine, budget: Budget) -> bool {
        if self.plan.item_count() >= budget.items {
            return false;
        }
        let Some(item) = item::render_line(self.renderer, &ranked.line) else { return true };
        // One token is added for the line break.
        let cost = estimate_tokens(&item.text) + 1;
        let fits = self.spent_tokens + cost <= budget.tokens;
        if fits {
            self.spent_tokens += cost;
            self.plan.lines.push(ranked.line.clone());
            let verbatim = item
                .evidence
                .iter()
                .filter(|cited| item.text.contains(cited.quote.trim_end_matches(['.', '!'])));
            // One byte is added, because a quotation may stop short of its sentence's full stop.
            self.already_shown.extend(verbatim.map(|cited| SourceSpan {
                source: cited.source_id,
                span: cited.start..cited.end + 1,
            }));
        }
        fits
    }

    /// Adds each passage that fits, best first. One that does not fit is skipped, since a later one
    /// may be shorter.
    fn add_passages(&mut self, quotable: &[QuotablePassage], budget: Budget) {
        let mut chosen: Vec<&Candidate> = Vec::new();
        for passage in quotable {
            let Candidate { source, span, .. } = &passage.candidate;
            let covers = |shown: &SourceSpan| {
                shown.source == *source
                    && shown.span.start <= span.start
                    && span.end <= shown.span.end
            };
            if self.already_shown.iter().any(covers) {
                continue;
            }
            let is_new_message =
                chosen.iter().all(|earlier| earlier.source != passage.candidate.source);
            let cost = passage.word_tokens + if is_new_message { passage.frame_tokens } else { 0 };
            chosen.push(&passage.candidate);
            if self.spent_tokens + cost <= budget.tokens
                && self.plan.lines.len() + packing::items(&chosen).len() <= budget.items
            {
                self.spent_tokens += cost;
            } else {
                chosen.pop();
                self.plan.truncated = true;
            }
        }
        let items = packing::items(&chosen).into_iter();
        self.plan.passages =
            items.map(|item| item.into_iter().map(passages::quotation).collect()).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_outside_the_limits_is_refused() {
        for (items, tokens, is_accepted) in [
            (None, None, true),
            (Some(1), Some(limits::BRIEF_TOKENS_MIN), true),
            (Some(0), None, false),
            (Some(limits::BRIEF_ITEMS_MAX + 1), None, false),
            (None, Some(limits::BRIEF_TOKENS_MIN - 1), false),
            (None, Some(limits::BRIEF_TOKENS_MAX + 1), false),
        ] {
            assert_eq!(Budget::new(items, tokens).is_ok(), is_accepted, "{items:?}, {tokens:?}");
        }
    }
}
