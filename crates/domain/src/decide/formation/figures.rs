//! Whom a name or a phrase in a message stands for, given what the message says of them.
//!
//! The resolver decides by labels alone. A role or a description can pick one of its candidates,
//! or show that none of them is meant. In doubt, two entries are better than one mixed up.

use itertools::Itertools;

use super::{
    Verdict,
    aliases::{self, role_labels},
    scene::Scene,
};
use crate::{
    Id, Kind, View,
    command::{EntityKind, MentionedEntity, Objection},
    decide::{draft::Draft, identity::mention, source, text},
    identity::{Likeness, Name, resolve, why_not_a_person},
    normalise,
    record::{
        Assertion, Claim, Identifier, IdentifierKind, Label, Mention, MentionOutcome, Party,
        Predicate, Reason, Resolution, Status, Suppression,
    },
};

/// Someone joins the directory once the owner has called them by their first name in so many messages.
const MESSAGES_TO_JOIN: usize = 3;

enum Choice {
    /// As the resolver has it, for a passing mention or for one that ties them to the owner.
    Passing,
    Tying,
    Known(Id),
    New,
    Doubt(Vec<Id>),
}

pub fn is_forgotten(draft: &Draft, scene: &Scene, found: &Mention) -> bool {
    let erasures = draft.state.suppressions(&draft.context.secret.stored_name(&found.label));
    let mut erasures = erasures.iter().filter_map(|id| draft.state.get::<Suppression>(*id));
    source::is_forgotten(draft, found)
        | erasures.any(|since| since.revision.recorded_at > scene.stored_at)
}

pub fn unsettled(scene: &Scene, figure: &MentionedEntity) -> Verdict<Mention> {
    let kind =
        if figure.kind == EntityKind::Role { IdentifierKind::Role } else { IdentifierKind::Name };
    let label = text::name("name", scene.quote(&figure.span)).map_err(|_| Objection::Malformed)?;
    let found = scene.mention(Label { kind, ..label }, &figure.span);
    Ok(Mention { described: figure.described.clone(), ..found })
}

/// Returns the figure's mention. `ties` says that the owner's words may admit them.
pub fn place(
    draft: &mut Draft,
    scene: &Scene,
    figure: &MentionedEntity,
    ties: bool,
) -> Verdict<Id> {
    let mut found = unsettled(scene, figure)?;
    let is_same = |old: &Mention| {
        old.start < found.end && found.start < old.end && old.label.kind == found.label.kind
    };
    if let Some(old) =
        draft.state.referrers::<Mention>(scene.source).iter().find(|old| is_same(old))
    {
        let is_dismissed = old.resolution.outcome == MentionOutcome::Dismissed;
        return if is_dismissed { Err(Objection::Corrected) } else { Ok(old.id()) };
    }
    if is_forgotten(draft, scene, &found) {
        return Err(Objection::Suppressed);
    }
    let view = draft.view().unrestricted();
    let passing = resolve(view, &(&found).into());
    let is_nobody =
        why_not_a_person(view.state, &(&found).into()).is_some_and(|why| why != Reason::TheOwner);
    if passing.reason == Reason::NotAPerson || (passing.person.is_none() && is_nobody) {
        return Err(Objection::NotAPerson);
    }
    if figure.must_be_known && passing.person.is_none() && !was_mentioned(view, &found) {
        return Err(Objection::Unclear);
    }
    let is_own_phrase = figure.role.is_some()
        || ["my ", "our "].iter().any(|start| found.label.normalised.starts_with(start));
    let may_join = match figure.kind {
        EntityKind::Name => {
            ties || passing.reason == Reason::Unknown && is_often_named(view, scene, &found)
        }
        _ => ties && is_own_phrase && !is_trade_of_someone_named(view, figure),
    };
    let choice = match passing.reason {
        _ if !scene.is_owners_chat() => Choice::Passing,
        Reason::TheOwner if figure.role.is_none() => Choice::Passing,
        _ => choose(view, figure, &found, &passing, may_join),
    };
    match choice {
        Choice::Passing => {}
        Choice::Tying => found.admits = true,
        Choice::Known(id) => found.resolution = Resolution::to(id, Reason::Described),
        Choice::New => {
            found.admits = true;
            let id = mention::admit(draft, scene.sensitivity, &found);
            found.resolution = Resolution::to(id, Reason::Described);
        }
        Choice::Doubt(people) => {
            found.resolution =
                Resolution::open(MentionOutcome::Ambiguous, Reason::Described, people)
        }
    }
    let id = mention::add(draft, scene.sensitivity, found);
    if scene.is_owners_chat() {
        aliases::learn(draft, scene, figure, id);
    }
    Ok(id)
}

/// Whether the owner keeps calling someone by a first name, as people do only with those whom they know.
/// A full name that is often used may be an author's or an actor's, and described names may be namesakes.
fn is_often_named(view: View, scene: &Scene, found: &Mention) -> bool {
    // A caller who sends proposals says by them who is to join.
    if scene.message.form.proposed || !found.by_owner || found.label.normalised.contains(' ') {
        return false;
    }
    let mut all = view.state.keyed::<Mention>(found.label.key(Kind::Mention));
    all.retain(|old| old.by_owner && old.resolution.reason == Reason::Unknown);
    let descriptions = all.iter().map(|old| &old.body.described).chain([&found.described]);
    let messages = all.iter().map(|old| old.source).chain([found.source]);
    descriptions.flatten().all_equal() && messages.unique().count() >= MESSAGES_TO_JOIN
}

/// Whether "my dentist" is probably the one who has a name in another conversation. They are then neither
/// taken for that person nor entered beside them.
fn is_trade_of_someone_named(view: View, figure: &MentionedEntity) -> bool {
    let is_trade = figure.role.as_ref().is_some_and(|role| role.predicate == Predicate::Other);
    let labels = role_labels(figure).take(1).filter(|_| is_trade);
    let mut held =
        labels.flat_map(|label| view.state.keyed::<Identifier>(label.key(Kind::Identifier)));
    held.any(|alias| !view.names_of(alias.person).is_empty())
}

fn was_mentioned(view: View, found: &Mention) -> bool {
    let earlier = view.state.keyed::<Mention>(found.label.key(Kind::Mention));
    earlier.iter().any(|old| old.context == found.context || old.by_owner && found.by_owner)
}

fn choose(
    view: View,
    figure: &MentionedEntity,
    found: &Mention,
    passing: &Resolution,
    may_join: bool,
) -> Choice {
    let distinct =
        |people: Vec<Id>| people.into_iter().unique_by(|id| view.survivor(*id)).collect_vec();
    let another = |people| if may_join { Choice::New } else { Choice::Doubt(people) };
    let candidates = distinct([passing.person.as_slice(), &passing.candidates].concat());
    let by_role = role_labels(figure)
        .next()
        .map(|label| resolve(view, &(&Mention { label, ..found.clone() }).into()));
    if figure.kind == EntityKind::Role {
        return match by_role.as_ref().and_then(|resolved| resolved.person) {
            _ if passing.person.is_some()
                && passing.person == by_role.as_ref().map_or(passing.person, |one| one.person) =>
            {
                Choice::Passing
            }
            Some(holder) => Choice::Known(holder),
            None => match by_role.filter(|several| several.reason == Reason::SeveralFit) {
                Some(several) => Choice::Doubt(several.candidates),
                None if may_join => Choice::Tying,
                None => Choice::Passing,
            },
        };
    }
    let described = view.state.keyed::<Mention>(Mention::described_key(&found.label));
    let described_as = |is_alike: bool| {
        let some = described.iter().filter(|old| {
            old.described
                .as_ref()
                .zip(figure.described.as_ref())
                .is_some_and(|(a, b)| overlap(a, b) == is_alike)
        });
        distinct(some.filter_map(|old| old.resolution.person).collect())
    };
    if let [only] = described_as(true)[..] {
        return Choice::Known(only);
    }
    // Whoever was described so before was not taken for any of the candidates.
    let was_in_doubt = described.iter().any(|old| {
        let both = old.described.as_ref().zip(figure.described.as_ref());
        old.resolution.reason == Reason::Described
            && old.resolution.person.is_none()
            && both.is_some_and(|(a, b)| overlap(a, b))
    });
    if (figure.is_namesake || was_in_doubt) && !candidates.is_empty() {
        return another(candidates);
    }
    if let Some(role) = &figure.role {
        let holder = by_role.and_then(|resolved| resolved.person);
        if let Some(holder) = holder.filter(|holder| can_be_called(view, *holder, figure, found)) {
            return Choice::Known(holder);
        }
        // "My other friend Sam" is not the Sam who is "my friend".
        let is_other = role.narrowed.as_ref().is_some_and(|phrase| phrase.starts_with("my other "));
        let first = role_labels(figure)
            .last()
            .filter(|_| is_other)
            .and_then(|label| resolve(view, &(&Mention { label, ..found.clone() }).into()).person);
        if first.is_some() && first == passing.person {
            return another(candidates);
        }
        let fit = |id: &Id| view.fit_of(*id, role.predicate, true);
        return match candidates.iter().filter(|id| fit(id) == Some(true)).collect_vec()[..] {
            [only] => Choice::Known(*only),
            [] if passing.person.is_some_and(|id| figure.is_being_named || fit(&id).is_none()) => {
                Choice::Passing
            }
            [] if candidates.is_empty() && passing.reason != Reason::TheOwner && may_join => {
                Choice::Tying
            }
            [] if candidates.is_empty() && !may_join => Choice::Passing,
            [] => another(candidates),
            _ => Choice::Doubt(candidates),
        };
    }
    // A first name alone does not show that "Tom's wife Maya" is the Maya who is known.
    if let Some((predicate, person)) = figure.anothers.zip(passing.person)
        && !found.label.value.contains(' ')
        && view.fit_of(person, predicate, false) != Some(true)
        && view.fit_of(person, predicate, true) != Some(true)
    {
        return Choice::Doubt(candidates);
    }
    let otherwise = described_as(false).into_iter().map(|id| view.survivor(id)).collect_vec();
    if !candidates.is_empty() && candidates.iter().all(|id| otherwise.contains(&view.survivor(*id)))
    {
        another(candidates)
    } else if may_join && passing.person.is_none() {
        Choice::Tying
    } else {
        Choice::Passing
    }
}

/// "The board" fits "the board dinner", and "the chess club" does not fit "my running club".
pub fn overlap(one: &str, other: &str) -> bool {
    normalise::words_within(one, other) || normalise::words_within(other, one)
}

/// Whether the one holder of a role can be the person of this name.
fn can_be_called(view: View, holder: Id, figure: &MentionedEntity, found: &Mention) -> bool {
    let names = view.names_of(holder);
    // "My academic adviser" is as particular as "my mother".
    let is_single = figure.role.as_ref().is_some_and(|role| {
        role.is_single || role.narrowed.is_some() && role.predicate == Predicate::Other
    });
    match names.is_empty() {
        true => figure.is_being_named || is_single,
        false => {
            Name::parse(&found.label.value).likeness_to_any(&names, view.state.policy())
                >= Likeness::Compatible
        }
    }
}

impl View<'_> {
    /// Whether what someone is to the owner, or else to others, agrees with a predicate. `None` if
    /// they are nothing yet.
    pub fn fit_of(&self, person: Id, predicate: Predicate, to_owner: bool) -> Option<bool> {
        use Predicate::{
            Child, Collaborator, Colleague, IntroducedBy, Parent, Partner, ReportsTo, Spouse,
        };
        let group = |predicate| match predicate {
            Spouse => Partner,
            Child => Parent,
            ReportsTo | Collaborator => Colleague,
            other => other,
        };
        let claims =
            self.members(person).into_iter().flat_map(|id| self.state.referrers::<Assertion>(id));
        let ties = claims.filter(|claim| {
            claim.status == Status::Active
                && claim.claim.parties().contains(&Party::Owner) == to_owner
        });
        let ties = ties.filter_map(|claim| match claim.claim {
            Claim::Relationship { predicate, .. } if predicate != IntroducedBy => {
                Some(group(predicate))
            }
            _ => None,
        });
        ties.map(|tie| tie == group(predicate)).max()
    }
}
