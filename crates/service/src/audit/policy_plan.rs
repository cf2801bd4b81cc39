//! The report of what a new policy would change, which the operator reads before applying it.

use kith_domain::{
    Entry, Id, Revision,
    record::{Freshness, Mention, Person, Standing},
};
use serde::Serialize;

/// What would differ under another policy.
#[derive(Debug, Default, Serialize)]
pub struct PolicyPlan {
    /// Whether the policy differs from the present one at all.
    pub changed: bool,
    /// The mentions that would be resolved differently.
    pub mentions: Vec<Resettled>,
    /// The people who would join the directory.
    pub admitted: Vec<Named>,
    /// The people who would leave the directory.
    pub dismissed: Vec<Named>,
    /// The current claims that would count as only last known.
    pub stale: Vec<Named>,
    /// The last known claims that would count as current again.
    pub fresh_again: Vec<Named>,
}

/// A person or a claim in a plan.
#[derive(Debug, Serialize)]
pub struct Named {
    /// This is `None` for a person who does not exist yet.
    pub id: Option<Id>,
    /// The person's name, or the claim's statement.
    pub text: String,
}

/// A mention that the new policy resolves differently.
#[derive(Debug, Serialize)]
pub struct Resettled {
    pub id: Id,
    /// The name or address that was mentioned.
    pub quote: String,
    /// The present outcome, followed by its reason in brackets.
    pub before: String,
    /// The new outcome, in the same form.
    pub after: String,
}

impl PolicyPlan {
    /// Adds the change of a person or a mention. `before` is `None` for a record that would be new.
    pub(super) fn add_change(&mut self, before: Option<&Revision>, after: &Revision) {
        if let Some(person) = Entry::<Person>::of(after) {
            let is_listed = |person: Entry<Person>| person.standing != Standing::Dismissed;
            let was_listed = before.and_then(Entry::of).is_some_and(is_listed);
            let id = before.map(|revision| revision.id);
            let named = Named { id, text: person.display_name.clone() };
            match (was_listed, is_listed(person)) {
                (false, true) => self.admitted.push(named),
                (true, false) => self.dismissed.push(named),
                _ => {}
            }
        }
        if let Some(old) = before.and_then(Entry::<Mention>::of)
            && let Some(new) = Entry::<Mention>::of(after)
        {
            self.mentions.push(Resettled {
                id: after.id,
                quote: new.label.value.clone(),
                before: describe_resolution(&old),
                after: describe_resolution(&new),
            });
        }
    }

    /// Adds a claim if it would go from current to last known, or back.
    pub(super) fn add_freshness(&mut self, claim: Named, before: Freshness, after: Freshness) {
        match (before, after) {
            (Freshness::Current, Freshness::LastKnown) => self.stale.push(claim),
            (Freshness::LastKnown, Freshness::Current) => self.fresh_again.push(claim),
            _ => {}
        }
    }
}

fn describe_resolution(mention: &Mention) -> String {
    format!("{} ({})", mention.resolution.outcome, mention.resolution.reason)
}
