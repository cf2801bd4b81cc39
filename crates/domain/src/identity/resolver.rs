//! The resolver: which person, if any, a label stands for at a time.
//!
//! In order: the owner's corrections; a mapping that the owner confirmed; an exact address held at
//! that time; a unique alias in its context. Where several people fit, it names them and picks none.

use std::cmp::Ordering;

use itertools::Itertools;

use super::{Likeness, Name, is_pronoun, joining::is_owners_name};
use crate::{
    Entry, Id, Instant, Kind, View, limits,
    record::{
        Identifier, IdentifierKind, Label, Mention, MentionOutcome, Organization, Person, Reason,
        Resolution, Standing, Status, Verification,
    },
};

/// Stored with every mention.
pub const RESOLVER_VERSION: u32 = 1;

/// A label, with what surrounds it.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub label: &'a Label,
    /// The display name that came with an address.
    pub name: Option<&'a Label>,
    pub at: Instant,
    /// Where it stands, if it is in a message.
    pub mention: Option<&'a Mention>,
}

impl<'a> From<&'a Mention> for Reference<'a> {
    fn from(mention: &'a Mention) -> Self {
        Reference {
            label: &mention.label,
            name: mention.name.as_ref(),
            at: mention.at,
            mention: Some(mention),
        }
    }
}

impl Reference<'_> {
    /// Whether an alias is evidence here. Addresses and full names are anywhere; a phrase or a
    /// given name alone means something only in the owner's own words.
    fn is_supported_by(&self, alias: &Identifier) -> bool {
        let is_role = alias.label.kind == IdentifierKind::Role;
        let Some(mention) = self.mention else { return !is_role || alias.context.is_none() };
        let same_context = alias.context.is_none_or(|context| context == mention.context);
        match alias.label.kind {
            // Two ties in one message are to two brothers.
            IdentifierKind::Role => {
                let is_own =
                    ["my ", "our "].iter().any(|start| alias.label.normalised.starts_with(start));
                mention.by_owner
                    && is_own
                    && same_context
                    && !(mention.admits && alias.seen_in == Some(mention.source))
            }
            // A new tie elsewhere may introduce another Maya.
            IdentifierKind::Name if !Name::parse(&alias.label.value).is_full() => {
                mention.by_owner && (same_context || !mention.admits)
            }
            _ => true,
        }
    }
}

impl Resolution {
    pub fn to(person: Id, reason: Reason) -> Resolution {
        Resolution {
            person: Some(person),
            ..Resolution::open(MentionOutcome::Resolved, reason, [])
        }
    }

    pub fn none(reason: Reason) -> Resolution {
        Resolution::open(MentionOutcome::Unresolved, reason, [])
    }

    pub fn open(
        outcome: MentionOutcome,
        reason: Reason,
        candidates: impl IntoIterator<Item = Id>,
    ) -> Resolution {
        let candidates = candidates.into_iter().take(limits::CANDIDATES).collect();
        Resolution { outcome, reason, person: None, candidates, resolver: RESOLVER_VERSION }
    }
}

/// Where a time lies against an assignment: before, inside or after.
fn side(assignment: &Identifier, at: Instant) -> Ordering {
    let (start, end) = assignment.period.outer();
    if at < start {
        Ordering::Less
    } else if at < end {
        Ordering::Equal
    } else {
        Ordering::Greater
    }
}

/// Whether an assignment holds at a time. One that was only observed has no dates of its own,
/// so it reaches no further than the nearest start or end that was given for the same label.
fn is_live(assignment: &Identifier, all: &[Entry<Identifier>], at: Instant) -> bool {
    let is_undated = assignment.verification == Verification::ChannelObserved
        && assignment.period.from.is_none();
    let mut given =
        all.iter().filter(|other| other.period.from.is_some() || other.period.to.is_some());
    side(assignment, at).is_eq()
        && (!is_undated
            || given.all(|given| side(given, assignment.evidence_at) == side(given, at)))
}

impl View<'_> {
    /// Every name of a person, and of those merged with them.
    pub fn names_of(&self, person: Id) -> Vec<Name> {
        let held =
            self.cluster(person).into_iter().flat_map(|id| self.state.referrers::<Identifier>(id));
        let is_name = |held: &Entry<Identifier>| {
            held.label.kind == IdentifierKind::Name && held.status == Status::Active
        };
        self.only(held.filter(is_name).collect())
            .iter()
            .map(|held| Name::parse(&held.label.value))
            .collect()
    }

    /// One id for each distinct person among some.
    fn distinct(&self, people: impl Iterator<Item = Id>) -> Vec<Id> {
        people.unique_by(|person| self.survivor(*person)).collect()
    }

    pub(crate) fn is_dismissed(&self, person: Id) -> bool {
        let person = self.state.get::<Person>(self.survivor(person));
        person
            .is_some_and(|p| p.standing == Standing::Dismissed && p.revision.level <= self.ceiling)
    }
}

pub fn resolve(view: View, reference: &Reference) -> Resolution {
    let Reference { label, at, mention, .. } = *reference;
    let state = view.state;
    let all = state.keyed::<Identifier>(label.key(Kind::Identifier));
    let mapped = mention.filter(|mention| mention.by_owner || label.kind.is_contact());
    let mapped =
        mapped.map(|mention| state.keyed::<Mention>(Mention::mapping_key(mention.context, label)));
    if is_pronoun(label, state.policy()) {
        return Resolution::none(Reason::Pronoun);
    }
    if is_the_owner(view, reference) {
        return Resolution::none(Reason::TheOwner);
    }
    let visible = view.only(all.clone());
    let (sure, unsure): (Vec<&Entry<Identifier>>, Vec<_>) =
        visible.iter().filter(|held| is_live(held, &visible, at)).partition(|held| {
            held.verification > Verification::Unverified && reference.is_supported_by(held)
        });
    // The owner's word on one mention of an address says nothing of who held it at another time.
    let mapped = view
        .only(mapped.unwrap_or_default())
        .into_iter()
        .filter(|mention| visible.iter().all(|held| side(held, mention.at) == side(held, at)));
    // A display name that stood on a mention which the owner assigned rules nobody out.
    let shown = reference.name.map(|name| &name.normalised);
    let is_name_settled =
        mapped.clone().any(|old| old.name.as_ref().map(|name| &name.normalised) == shown);
    let mapped = view.distinct(
        mapped.filter_map(|mention| mention.resolution.person).filter(|id| view.shows_all(&[*id])),
    );
    let fitting = view.distinct(mapped.iter().copied().chain(sure.iter().map(|held| held.person)));
    if fitting.is_empty() {
        let dismissed = |held: &Entry<Identifier>| {
            held.verification > Verification::Unverified && view.is_dismissed(held.person)
        };
        let reason = if all.iter().any(dismissed) {
            Reason::NotAPerson
        } else if !unsure.is_empty() {
            Reason::UnverifiedOnly
        } else if visible
            .iter()
            .any(|held| side(held, at).is_lt() && held.verification > Verification::Unverified)
        {
            Reason::NotHeldThen
        } else {
            Reason::Unknown
        };
        let candidates = view.distinct(unsure.iter().map(|held| held.person));
        let may_be_known = label.kind == IdentifierKind::Name
            && unsure.iter().any(|held| held.verification > Verification::Unverified);
        let outcome = if candidates.len() > 1 || may_be_known {
            MentionOutcome::Ambiguous
        } else {
            MentionOutcome::Unresolved
        };
        return Resolution::open(outcome, reason, candidates);
    }
    let reason = match label.kind.is_contact() {
        _ if !mapped.is_empty() => Reason::OwnerMapping,
        true => Reason::Identifier,
        false => Reason::Alias,
    };
    // Someone who only might have the label still makes a name uncertain, as a company of that name does.
    let rivals =
        view.distinct(fitting.iter().copied().chain(unsure.iter().map(|held| held.person)));
    let companies = view.only(state.keyed::<Organization>(label.key(Kind::Organization)));
    let is_contested =
        rivals.len() > 1 || companies.iter().any(|company| company.status == Status::Active);
    match label.kind {
        IdentifierKind::Name if is_contested => {
            Resolution::open(MentionOutcome::Ambiguous, Reason::SeveralFit, rivals)
        }
        _ => {
            let mut chosen = choose(
                view,
                fitting.clone(),
                reference.name.filter(|_| !is_name_settled || fitting.len() > 1),
                reason,
            );
            // Of merged holders the survivor has it, so that an undo does not hand it to the other.
            let survivor = chosen.person.map(|person| view.survivor(person));
            chosen.person =
                survivor.filter(|id| sure.iter().any(|held| held.person == *id)).or(chosen.person);
            chosen
        }
    }
}

fn is_the_owner(view: View, reference: &Reference) -> bool {
    let Some(owner) = view.state.owner() else { return false };
    let label = reference.label;
    owner.has_address(label, reference.at)
        || (label.kind == IdentifierKind::Name && is_owners_name(view.state, label))
}

/// Picks among the holders of a label. A display name can rule holders out, and it singles one out
/// only by agreeing with that one and conflicting with all the others.
fn choose(view: View, holders: Vec<Id>, name: Option<&Label>, reason: Reason) -> Resolution {
    let name = name.map(|name| Name::parse(&name.value));
    let likeness = |holder: Id| match &name {
        Some(name) => name.likeness_to_any(&view.names_of(holder), view.state.policy()),
        None => Likeness::Unrelated,
    };
    let possible = holders.iter().map(|holder| (*holder, likeness(*holder)));
    let possible = possible.filter(|(_, likeness)| *likeness > Likeness::Conflicting).collect_vec();
    match possible[..] {
        [(only, likeness)] if holders.len() == 1 || likeness >= Likeness::Compatible => {
            Resolution::to(only, reason)
        }
        [] => Resolution::open(MentionOutcome::Ambiguous, Reason::NameConflict, holders),
        _ => Resolution::open(MentionOutcome::Ambiguous, Reason::SeveralFit, holders),
    }
}
