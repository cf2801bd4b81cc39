//! What a fold knows of a space or of one person, in a fixed order.

use kith_domain::{
    Entry, Id, Instant, Position, Sensitivity, View, Viewer,
    dates::Holds,
    policy::Policy,
    record::{self, Status},
};
use kith_projections::answer::{
    Assertion, IdentifiedPerson, Interaction, Organization, Owner, Renderer,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Fold;

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub as_of: Instant,
    pub ceiling: Sensitivity,
    pub person: Option<Id>,
    /// Also tell what is retracted, or does not hold at `as_of`.
    pub include_inactive: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Account {
    pub position: Position,
    pub as_of: String,
    /// How many events up to this position have been erased since.
    pub erased_events: u64,
    /// The policy then in force.
    #[schema(value_type = Object)]
    pub policy: Policy,
    pub owner: Option<Owner>,
    pub people: Vec<IdentifiedPerson>,
    pub organizations: Vec<Organization>,
    /// Newest first.
    pub assertions: Vec<Assertion>,
    /// Latest first, and those of unknown date last.
    pub interactions: Vec<Interaction>,
}

impl Fold {
    pub fn renderer(&self, question: &Question) -> Renderer<'_> {
        Renderer {
            view: View { state: &self.state, ceiling: question.ceiling, viewer: Viewer::default() },
            as_of: question.as_of,
        }
    }

    /// `None` if the question names a person who was not known, or is not to be seen.
    pub fn account(&self, question: &Question) -> Option<Account> {
        let account = Account::of(self.renderer(question), question)?;
        Some(Account { position: self.cutoff, erased_events: self.erased, ..account })
    }
}

impl Account {
    pub(crate) fn of(renderer: Renderer, question: &Question) -> Option<Account> {
        let state = renderer.view.state;
        let mut account = Account {
            position: state.position(),
            as_of: question.as_of.to_string(),
            erased_events: 0,
            policy: state.policy().clone(),
            owner: None,
            people: Vec::new(),
            organizations: Vec::new(),
            assertions: Vec::new(),
            interactions: Vec::new(),
        };
        let (mut assertions, interactions): (Vec<Id>, Vec<Id>) = match question.person {
            Some(person) => {
                account.people.push(renderer.identified_person(person)?);
                let members = renderer.view.cluster(person);
                let claims =
                    members.iter().flat_map(|id| state.referrers::<record::Assertion>(*id));
                let shares =
                    members.iter().flat_map(|id| state.referrers::<record::Participant>(*id));
                let shares = shares.filter(|share| share.listed);
                (claims.map(|claim| claim.id()).collect(), shares.map(|s| s.interaction).collect())
            }
            None => {
                account.owner = renderer.owner();
                let mut people = state.all::<record::Person>();
                people.sort_by(|a, b| a.sort_key.cmp(&b.sort_key));
                account
                    .people
                    .extend(people.iter().filter_map(|p| renderer.identified_person(p.id())));
                let organizations = ids(state.all::<record::Organization>()).into_iter().rev();
                account.organizations.extend(
                    (organizations.filter_map(|id| renderer.organization(id))).filter(|found| {
                        question.include_inactive || found.status == Status::Active
                    }),
                );
                (ids(state.all::<record::Assertion>()), ids(state.all::<record::Interaction>()))
            }
        };
        assertions.sort_unstable();
        assertions.dedup();
        let viewpoint = question.person.map(|person| renderer.view.survivor(person));
        for assertion in assertions.into_iter().rev().filter_map(|id| renderer.assertion(id)) {
            if question.include_inactive || assertion.holds != Holds::No {
                account
                    .assertions
                    .push(viewpoint.into_iter().fold(assertion, Assertion::seen_from));
            }
        }
        account.interactions = timeline(&renderer, question, interactions);
        Some(account)
    }
}

fn ids<T: record::Body>(entries: Vec<Entry<T>>) -> Vec<Id> {
    entries.iter().map(Entry::id).collect()
}

fn timeline(renderer: &Renderer, question: &Question, interactions: Vec<Id>) -> Vec<Interaction> {
    let dated = |id| {
        let found = renderer.view.get::<record::Interaction>(id)?;
        let occurred = found.occurred.as_ref().map_or(Instant::MIN, |when| when.from);
        let listed = question.include_inactive || found.status == Status::Active;
        (listed && occurred <= question.as_of).then_some((occurred, id))
    };
    let mut dated: Vec<_> = interactions.into_iter().filter_map(dated).collect();
    dated.sort_unstable();
    dated.dedup();
    dated.into_iter().rev().filter_map(|(_, id)| renderer.interaction(id)).collect()
}
