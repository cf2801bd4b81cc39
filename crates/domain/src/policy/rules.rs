//! Making, deleting, learning and obeying the `never_remember` rules.

use super::commands::NewRule;
use crate::{
    Entry, Id, Kind, Refusal, Result, Sensitivity,
    draft::Draft,
    record::{Category, Claim, Lesson, Rule},
};

/// Returns the rules for a category, including those that were deleted.
fn rules_for<'a>(draft: &'a Draft, category: Category) -> impl Iterator<Item = Entry<'a, Rule>> {
    draft
        .state
        .keyed::<Rule>(Kind::Rule.key())
        .into_iter()
        .filter(move |rule| rule.category == category)
}

/// Refuses a claim that a rule forbids. Rules apply only to facts. `by_agent` says that an agent or
/// an extractor made the claim, so that learned rules apply too.
pub fn check(draft: &Draft, claim: &Claim, by_agent: bool) -> Result<()> {
    claim.category().map_or(Ok(()), |category| check_category(draft, category, by_agent))
}

/// Like [`check`], for something that counts as a fact of a category without being an assertion,
/// such as a room fact or a dossier.
pub fn check_category(draft: &Draft, category: Category, by_agent: bool) -> Result<()> {
    rules_for(draft, category)
        .find(|rule| rule.active && (by_agent || rule.learned.is_none()))
        .map_or(Ok(()), |rule| Err(Refusal::NeverRemember(rule.id())))
}

/// Adds a rule and returns its id. If a caller has made the same rule already, that one is
/// returned.
pub fn create(draft: &mut Draft, new: &NewRule) -> Id {
    let known = rules_for(draft, new.category)
        .find(|rule| rule.active && rule.learned.is_none())
        .map(|rule| rule.id());
    known.unwrap_or_else(|| add(draft, new.category, None))
}

/// Makes a rule inactive. Only the owner may do so.
pub fn delete(draft: &mut Draft, id: Id) -> Result<Id> {
    let rule = draft.find::<Rule>("id", id).ok().filter(|rule| rule.body.active);
    let mut rule = rule.ok_or(Refusal::not_found("id"))?;
    draft.require_owner("id")?;
    rule.body.active = false;
    Ok(draft.revise(rule))
}

/// Adds a learned rule and returns its id. It adds none if the category has an active rule, or had
/// a learned one that the owner deleted.
pub fn learn(draft: &mut Draft, category: Category, lesson: Lesson) -> Option<Id> {
    let is_new = !rules_for(draft, category).any(|rule| rule.active || rule.learned.is_some());
    is_new.then(|| add(draft, category, Some(lesson)))
}

fn add(draft: &mut Draft, category: Category, learned: Option<Lesson>) -> Id {
    draft.add(Sensitivity::Public, Rule { category, learned, active: true })
}
