//! `never_remember` rules: making, deleting, learning and obeying them.

use super::{
    Outcome,
    draft::{Draft, Held},
};
use crate::{
    Entry, Kind, Refusal, Result, Sensitivity,
    command::RuleStep,
    record::{Category, Claim, Rule},
};

fn rules_for<'a>(draft: &'a Draft, category: Category) -> impl Iterator<Item = Entry<'a, Rule>> {
    draft
        .state
        .keyed::<Rule>(Kind::Rule.key())
        .into_iter()
        .filter(move |rule| rule.category == category)
}

/// Refuses a claim that a rule forbids. `by_agent` says whether learned rules bind its maker.
pub fn check(draft: &Draft, claim: &Claim, by_agent: bool) -> Result<()> {
    let mut rules = claim.category().into_iter().flat_map(|category| rules_for(draft, category));
    rules
        .find(|rule| rule.active && (by_agent || rule.learned.is_none()))
        .map_or(Ok(()), |rule| Err(Refusal::NeverRemember(rule.id())))
}

pub fn step(draft: &mut Draft, step: &RuleStep) -> Result<Outcome> {
    let add = |draft: &mut Draft, category, learned| {
        draft.add(Sensitivity::Public, Rule { category, learned, active: true })
    };
    Ok(match step {
        RuleStep::Create(new) => {
            let known = rules_for(draft, new.category)
                .find(|rule| rule.active && rule.learned.is_none())
                .map(|rule| rule.id());
            Outcome::Record(known.unwrap_or_else(|| add(draft, new.category, None)))
        }
        RuleStep::Delete(id) => {
            let rule = draft
                .find::<Rule>("id", *id)
                .ok()
                .filter(|rule| rule.body.active)
                .ok_or(Refusal::not_found("id"))?;
            draft.require_owner("id")?;
            Outcome::Record(
                draft.revise(Held { body: Rule { active: false, ..rule.body }, ..rule }),
            )
        }
        RuleStep::Learn(lessons) => {
            // A lesson that the owner deleted is not learned again.
            let learn = |(category, lesson): &(Category, _)| {
                let is_new =
                    !rules_for(draft, *category).any(|rule| rule.active || rule.learned.is_some());
                is_new.then(|| Outcome::Record(add(draft, *category, Some(*lesson))))
            };
            Outcome::Batch(lessons.iter().filter_map(learn).collect())
        }
    })
}
