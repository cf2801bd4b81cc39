//! Finding the stored claims that a new one bears on, and whether it may change them.

use itertools::Itertools;

use super::{Verdict, scene::Scene};
use crate::{
    ActorKind, Entry, Id, Kind,
    command::{Finding, Objection, Stance},
    decide::draft::{Draft, Held, held},
    hashed,
    record::{
        Assertion, Authority, Cause, Claim, Evidence, Making, Mention, Party, Person, Predicate,
        Status, Support,
    },
    stem_set::{self, StemSet},
    wording::Wording,
};

/// How many earlier mentions of an unresolved name are searched for a like claim.
const NAMESAKES_READ: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    None,
    /// Near enough that denying or ending the new one is about the stored one.
    Covered,
    Same,
}

/// What is equal for two parties who are the same. An unresolved name is the same only within
/// its conversation.
pub fn token(draft: &Draft, party: Party) -> String {
    let open = party.mention().filter(|_| party.person().is_none());
    match (open.and_then(|id| draft.state.get::<Mention>(id)), party.id()) {
        (Some(found), _) if found.resolution.candidates.is_empty() => {
            let described = hashed::text(found.described.as_deref());
            format!("{} {} {described}", found.context, found.label.normalised)
        }
        (_, Some(id)) => draft.view().survivor(id).to_string(),
        _ => hashed::party_without_id(party).into(),
    }
}

/// The stems of the names by which a claim's words may call its parties.
pub fn names_in(draft: &Draft, claim: &Claim) -> StemSet {
    claim.parties().into_iter().flat_map(|party| names_of(draft, party)).collect()
}

pub fn names_of(draft: &Draft, party: Party) -> StemSet {
    let names = {
        let written = party.mention().and_then(|id| draft.state.get::<Mention>(id));
        let shown = party.person().and_then(|id| draft.state.get::<Person>(id));
        [
            written.map(|found| &found.body.label.value),
            shown.map(|person| &person.body.display_name),
        ]
    };
    names.into_iter().flatten().flat_map(|name| stem_set::of(name)).collect()
}

pub fn gist_of(draft: &Draft, claim: &Assertion) -> StemSet {
    &stem_set::of_folded(&claim.search) - &names_in(draft, &claim.claim)
}

fn tokens(draft: &Draft, claim: &Claim) -> Vec<String> {
    let tokens = claim.parties().into_iter().map(|party| token(draft, party));
    match claim {
        Claim::Relationship { predicate, .. } if predicate.is_symmetric() => {
            tokens.sorted().collect()
        }
        _ => tokens.collect(),
    }
}

/// A keyed hash of what a claim amounts to, whatever its dates.
pub fn print_of(draft: &Draft, claim: &Assertion) -> String {
    let mut parts = tokens(draft, &claim.claim);
    match &claim.claim {
        Claim::Relationship { predicate, .. } => parts.push(predicate.to_string()),
        _ => parts.extend(gist_of(draft, claim)),
    }
    draft.context.secret.gist(&parts)
}

/// The visible claims about the first of some parties who is not the owner.
pub fn near(draft: &Draft, scene: &Scene, parties: &[Party]) -> Vec<Held<Assertion>> {
    let state = &*draft.state;
    let view = draft.view();
    let party = parties
        .iter()
        .filter(|party| party.id().is_some())
        .min_by_key(|party| party.person().is_none());
    let about = match party.map(|party| (party.person(), party.mention(), party.id())) {
        None => return held(view.only(state.keyed(Making::own_facts_key()))),
        Some((Some(person), ..)) => view.members(person),
        Some((None, Some(id), _)) if !scene.is_mail() => {
            let key = state.get::<Mention>(id).map(|found| found.label.key(Kind::Mention));
            let namesakes = key.into_iter().flat_map(|key| state.keyed::<Mention>(key)).rev();
            let here = namesakes.filter(|old| {
                old.context == scene.message.origin && old.resolution.person.is_none()
            });
            here.map(|old| old.id()).take(NAMESAKES_READ).collect()
        }
        Some((.., id)) => Vec::from_iter(id),
    };
    let claims = about.into_iter().flat_map(|id| state.referrers::<Assertion>(id));
    held(view.only(claims.sorted_by_key(Entry::id).collect()))
}

fn wording_of(draft: &Draft, claim: &Assertion) -> Wording {
    Wording::of(&claim.words(), &names_in(draft, &claim.claim))
}

/// Whether two facts settle the same thing. The topic of a taste is a set of stems, which "wine" and "winning"
/// share, so the words themselves must agree too.
pub fn is_same_topic(draft: &Draft, old: &Assertion, new: &Assertion) -> bool {
    let Some(topic) = new.making.topic.as_ref().filter(|_| old.making.topic == new.making.topic)
    else {
        return false;
    };
    topic.strip_prefix("taste:").is_none_or(|stems| {
        let stems = stems.split(' ').collect_vec();
        wording_of(draft, old).starting_at(&stems) == wording_of(draft, new).starting_at(&stems)
    })
}

/// Whether two facts or commitments are the same, and whether the stored one covers the new one.
fn compare_words(draft: &Draft, old: &Assertion, new: &Assertion) -> (bool, bool) {
    let old_stems = gist_of(draft, old);
    let new_stems = gist_of(draft, new);
    if old_stems.is_disjoint(&new_stems) && old_stems != new_stems {
        return (false, false);
    }
    let old_words = wording_of(draft, old);
    let new_words = wording_of(draft, new);
    let shared = old_stems.intersection(&new_stems).count();
    let is_within = shared > 0 && new_words.is_within(&old_words);
    // "Send the report" and "send the budget report" are one promise.
    let is_reworded = matches!(new.claim, Claim::Commitment { .. })
        && shared > 1
        && (is_within || old_words.is_within(&new_words));
    let ends_alike = old.search.rsplit(' ').next() == new.search.rsplit(' ').next();
    let is_particular = new.making.topic.as_ref().is_some_and(|topic| topic.contains(':'));
    let is_on_topic = is_same_topic(draft, old, new)
        && (is_particular || shared + 1 >= new_stems.len() && new_stems.len() > 1 && ends_alike);
    let agrees = old_stems.contains(stem_set::NOT) == new_stems.contains(stem_set::NOT);
    let is_same =
        old_stems == new_stems && old_words.is_same_as(&new_words) || is_reworded && agrees;
    (is_same, agrees && (is_within || is_on_topic))
}

pub fn likeness(draft: &Draft, old: &Assertion, new: &Assertion) -> Likeness {
    if old.claim.kind() != new.claim.kind()
        || tokens(draft, &old.claim) != tokens(draft, &new.claim)
    {
        return Likeness::None;
    }
    let (is_same, is_covered) = match (&old.claim, &new.claim) {
        (
            Claim::Relationship { predicate: was, qualifier: detail, .. },
            Claim::Relationship { predicate, qualifier, .. },
        ) => {
            let is_alike = *was != Predicate::Other || detail == qualifier;
            (
                was == predicate && is_alike,
                (*was, *predicate) == (Predicate::Spouse, Predicate::Partner),
            )
        }
        _ => compare_words(draft, old, new),
    };
    match (is_same, is_covered) {
        (true, _) => Likeness::Same,
        (_, true) => Likeness::Covered,
        _ => Likeness::None,
    }
}

/// The other end of the one lasting relationship of a kind that someone has, besides one that the finding's own
/// words have just given.
pub fn only_object(
    draft: &Draft,
    scene: &Scene,
    finding: &Finding,
    subject: Party,
    wanted: Predicate,
) -> Option<Party> {
    let links = draft.state.referrers::<Evidence>(scene.source);
    let is_just_given = |id: Id| {
        links.iter().any(|link| link.subject == id && (link.start..link.end) == finding.span)
    };
    let earlier = near(draft, scene, &[subject]).into_iter().filter(|old| !is_just_given(old.id));
    let ends = earlier.filter_map(|old| match old.body.claim {
        Claim::Relationship { subject: theirs, predicate, object, .. }
            if predicate == wanted && token(draft, theirs) == token(draft, subject) =>
        {
            (old.body.status == Status::Active && old.body.period.to.is_none()).then_some(object)
        }
        _ => None,
    });
    ends.exactly_one().ok()
}

/// Whether a finding is late enough, and has the authority, to change a claim.
pub fn may_change(draft: &Draft, scene: &Scene, finding: &Finding, old: &Assertion) -> bool {
    // A write is stamped when it arrives, which may be after a message that was sent later.
    let is_written = old.making.extractor.is_none() && !scene.message.form.imported;
    let is_newer = scene.at.plus_days(is_written.into()) >= old.evidence_at
        && old.making.corrected_at <= Some(scene.at);
    let authority = match scene.authority(finding) {
        Authority::OwnerStated if draft.context.actor.kind != ActorKind::Agent => Authority::Owner,
        other => other,
    };
    is_newer && !finding.is_tentative && authority >= old.authority
}

/// The claim that the same words gave before. Words whose claim the owner has since corrected or
/// removed give nothing again.
pub fn drawn_before(
    draft: &Draft,
    scene: &Scene,
    finding: &Finding,
    new: &Assertion,
) -> Verdict<Option<Id>> {
    let state = &*draft.state;
    let secret = draft.context.secret;
    let span = &finding.span;
    let prints = [
        secret.claim(new, scene.at, scene.quote(span)),
        secret.drawing(new, &scene.print, span.end),
    ];
    if prints.iter().filter(|print| state.suppresses(print)).count() > 0 {
        return Err(Objection::Suppressed);
    }
    let corrected = state.keyed::<Assertion>(Making::overruled_key(&print_of(draft, new)));
    let is_later = |old: &Entry<Assertion>| {
        !scene.is_owners_chat() || old.making.corrected_at > Some(scene.at)
    };
    if finding.stance == Stance::Holds && corrected.iter().any(is_later) {
        return Err(Objection::Corrected);
    }
    let links = state.referrers::<Evidence>(scene.source);
    let links = links.iter().filter(|link| {
        link.start < span.end && span.start < link.end && link.revision.recorded_at < draft.now()
    });
    for link in links {
        let Some(old) = draft.view().get::<Assertion>(link.subject) else { continue };
        let is_like = match (&old.claim, &new.claim) {
            (Claim::Relationship { .. }, _) => likeness(draft, &old, new) > Likeness::None,
            (before, now) => {
                // "Tea instead of coffee" gives one claim and ends another.
                let is_ending =
                    old.making.topic != new.making.topic && link.support == Support::Part;
                !is_ending
                    && tokens(draft, before) == tokens(draft, now)
                    && before.kind() == now.kind()
                    && !gist_of(draft, &old).is_disjoint(&gist_of(draft, new))
            }
        };
        let was_moved = old.making.corrected_at.is_some() || old.cause == Cause::Reassigned;
        match is_like {
            true => return Ok(Some(old.id())),
            false if was_moved && old.claim.kind() == new.claim.kind() && link.end == span.end => {
                return Err(Objection::Corrected);
            }
            false => {}
        }
    }
    Ok(None)
}
