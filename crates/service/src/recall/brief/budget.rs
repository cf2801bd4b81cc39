//! Filling a brief: what must not be missed, then passages, then the rest of what is known.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{Id, Refusal, limits};
use kith_projections::answer::Renderer;
use kith_recall::packing::{self, Candidate};

use super::{
    conflicts,
    item::{self, tokens},
    passages::{self, Offer},
    plan::Plan,
    ranking::RankedLine,
    wording,
};
use crate::validation::number_within;

/// Kept back for the headings and closing notes that depend on what goes in.
const CLOSING_TOKENS: usize = 40;
/// Below this many tokens, headings are kept to a name.
const SMALL_BUDGET_TOKENS: usize = 800;

#[derive(Clone, Copy)]
pub struct Budget {
    pub items: usize,
    tokens: usize,
}

/// A plan while it is being filled.
struct Filling<'a> {
    renderer: &'a Renderer<'a>,
    plan: Plan,
    spent: usize,
    /// The words of messages that a claim's line already gives as they were said.
    repeated: Vec<(Id, Range<usize>)>,
}

impl Budget {
    pub fn new(items: Option<usize>, tokens: Option<usize>) -> Result<Budget, Refusal> {
        let items = items.unwrap_or(limits::BRIEF_ITEMS);
        let tokens = tokens.unwrap_or(limits::BRIEF_TOKENS);
        let allowed_tokens = limits::BRIEF_TOKENS_MIN..=limits::BRIEF_TOKENS_MAX;
        Ok(Budget {
            items: number_within("max_items", items, 1..=limits::BRIEF_ITEMS_MAX)?,
            tokens: number_within("max_tokens", tokens, allowed_tokens)?,
        })
    }

    pub fn is_small(self) -> bool {
        self.tokens < SMALL_BUDGET_TOKENS
    }

    fn half(self) -> Budget {
        Budget { items: self.items.div_ceil(2), tokens: self.tokens / 2 }
    }

    /// A task with no topic asks about its people, so there every claim goes before any passage.
    pub fn fill(
        self,
        renderer: &Renderer,
        plan: Plan,
        lines: &[RankedLine],
        offers: &[Offer],
        has_topic: bool,
    ) -> Plan {
        let mut lines = lines.to_vec();
        conflicts::pair(renderer, &mut lines);
        lines.sort_by_key(|one| {
            let pair = one.line.conflicts_with.map_or(one.line.id, |other| other.max(one.line.id));
            std::cmp::Reverse((one.worth, pair, one.line.id))
        });
        let lines = lines.iter().unique_by(|one| one.line.id).collect_vec();
        let spent = tokens(&wording::render(renderer, &plan).0) + CLOSING_TOKENS;
        let mut filling = Filling { renderer, plan, spent, repeated: Vec::new() };
        let mut waiting = lines;
        if has_topic && !offers.is_empty() {
            waiting.retain(|one| !(one.is_essential && filling.add_line(one, self.half())));
            filling.add_passages(offers, self);
        }
        waiting.sort_by_key(|one| !one.is_essential);
        waiting.retain(|one| !filling.add_line(one, self));
        if !has_topic {
            filling.add_passages(offers, self);
        }
        filling.plan.truncated |= !waiting.is_empty();
        self.trim(renderer, filling.plan)
    }

    /// Costs were estimated while filling. This takes out whatever the real text has no room for.
    fn trim(self, renderer: &Renderer, mut plan: Plan) -> Plan {
        while tokens(&wording::render(renderer, &plan).0) > self.tokens {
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

impl Filling<'_> {
    /// Returns whether the line is dealt with: it went in, or there is nothing to show of it.
    fn add_line(&mut self, ranked: &RankedLine, budget: Budget) -> bool {
        if self.plan.items() >= budget.items {
            return false;
        }
        let Some(item) = item::of_line(self.renderer, &ranked.line) else { return true };
        let cost = tokens(&item.text) + 1;
        let fits = self.spent + cost <= budget.tokens;
        if fits {
            self.spent += cost;
            self.plan.lines.push(ranked.line.clone());
            let verbatim = item
                .evidence
                .iter()
                .filter(|cited| item.text.contains(cited.quote.trim_end_matches(['.', '!'])));
            // A quotation may stop short of its sentence's full stop.
            self.repeated
                .extend(verbatim.map(|cited| (cited.source_id, cited.start..cited.end + 1)));
        }
        fits
    }

    fn add_passages(&mut self, offers: &[Offer], budget: Budget) {
        let mut chosen: Vec<&Candidate> = Vec::new();
        for offer in offers {
            let Candidate { source, span, .. } = &offer.candidate;
            let covers = |(said_in, words): &(Id, Range<usize>)| {
                said_in == source && words.start <= span.start && span.end <= words.end
            };
            if self.repeated.iter().any(covers) {
                continue;
            }
            let is_new_message = chosen.iter().all(|one| one.source != offer.candidate.source);
            let cost = offer.word_tokens + if is_new_message { offer.frame_tokens } else { 0 };
            chosen.push(&offer.candidate);
            if self.spent + cost <= budget.tokens
                && self.plan.lines.len() + packing::items(&chosen).len() <= budget.items
            {
                self.spent += cost;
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
