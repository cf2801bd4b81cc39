//! Which people a listing of the directory asks for, and in which order.

use kith_domain::{
    Id,
    record::{Predicate, Standing},
    vocabulary,
};

use crate::{
    answer::{Person, PersonState, Renderer},
    sql::Sql,
};

// The directory is sorted either by name, or from the most recent contact down.
vocabulary! {
    pub enum Sort { Name, Recent }
}

/// The conditions of a listing. A person must meet all that are set.
#[derive(Clone, Debug, Default)]
pub struct DirectoryFilter {
    /// Words that must each begin one of the person's search terms.
    pub text: Option<String>,
    /// The states to list. If it is empty, provisional and active people are listed.
    pub states: Vec<PersonState>,
    /// What the person must be to the owner: `parent` lists the owner's parents.
    pub relationship: Option<Predicate>,
    /// Whether the person must be pinned, or must not be.
    pub pinned: Option<bool>,
    /// Whether the person must need review, or must not. See [`Renderer::needs_review`].
    pub review: Option<bool>,
    /// The order, which is by name unless it is set.
    pub sort: Option<Sort>,
}

impl DirectoryFilter {
    /// The part of the filter that SQL can check, on a `person` row with the alias `p`.
    pub(super) fn conditions(&self, sql: &mut Sql) -> String {
        let standing = match self.states[..] {
            [PersonState::Active] => Some(Standing::Active as i16),
            [PersonState::Provisional] => Some(Standing::Provisional as i16),
            _ => None,
        };
        let pinned = self.pinned.map(|pinned| format!(" AND p.pinned = {}", sql.bind(pinned)));
        let standing = sql.and_equals("p.standing", standing);
        format!("{}{standing}{}", sql.visible("p"), pinned.unwrap_or_default())
    }

    /// Renders a candidate, if they are visible and meet `states` and `review`. SQL cannot settle
    /// those two, because they depend on other records, such as merges.
    pub(super) fn render(&self, renderer: &Renderer, id: Id) -> Option<Person> {
        let listed = renderer.person(id).filter(|person| match self.states.is_empty() {
            true => person.state != PersonState::Merged,
            false => self.states.contains(&person.state),
        });
        listed.filter(|person| {
            self.review.is_none_or(|review| renderer.needs_review(person) == review)
        })
    }
}
