//! Settling mentions: resolving them, admitting people from them, and revisiting them
//! when what is known of a label changes.

use super::reassign;
use crate::{
    Entry, Id, Kind, Sensitivity,
    decide::{
        draft::{Draft, Held, held},
        person,
    },
    identity::{Likeness, Name, Reference, display_form, resolve, why_not_a_person},
    limits, normalise,
    record::{
        Admission, Identifier, IdentifierKind, Label, Mention, MentionOutcome, Organization,
        Person, Reason, Resolution, Standing, Verification,
    },
};

/// How many display names are remembered for one correspondent.
const OBSERVED_NAMES: usize = 8;

pub fn add(draft: &mut Draft, sensitivity: Sensitivity, mut mention: Mention) -> Id {
    if mention.resolution.is_automatic() {
        mention.resolution = settle(draft, sensitivity, &mention);
    }
    let admitted = (mention.resolution.reason == Reason::Admitted).then(|| mention.label.clone());
    let id = draft.add(sensitivity, mention);
    admitted.iter().for_each(|label| revisit(draft, label));
    id
}

/// Resolves the automatic mentions of a label again, and moves what hangs on them.
///
/// A name that has found its person keeps them: a namesake who joins later does not unsettle it.
pub fn revisit(draft: &mut Draft, label: &Label) {
    let mut budget = limits::REVISITED_MENTIONS;
    // Admitting someone on the first round can settle mentions that it had already passed.
    for _ in 0..2 {
        let mut mentions = draft.state.keyed::<Mention>(label.key(Kind::Mention));
        mentions.retain(|mention| mention.resolution.is_automatic());
        mentions.retain(|mention| {
            label.kind.is_contact()
                || !matches!(mention.resolution.reason, Reason::Alias | Reason::Admitted)
        });
        mentions.sort_by_key(|mention| mention.at);
        let mut admitted = false;
        for mention in held(mentions) {
            let before = &mention.body.resolution;
            let after = settle(draft, mention.sensitivity, &mention.body);
            admitted |= after.reason == Reason::Admitted;
            let who =
                |resolution: &Resolution| resolution.person.map(|id| draft.view().survivor(id));
            // Their mail is what a correspondent is, so a second holder does not take it from them.
            let is_kept = after.reason == Reason::SeveralFit
                && before.person.is_some_and(|id| {
                    let person = draft.state.get::<Person>(id);
                    after.candidates.contains(&id)
                        && person.is_some_and(|p| p.admission == Admission::Correspondence)
                });
            // Nor is a mention let loose only because its entry was dismissed.
            let is_kept = is_kept
                || after.person.is_none()
                    && after.reason != Reason::TheOwner
                    && why_not_a_person(draft.state, &(&mention.body).into()).is_none()
                    && before.person.is_some_and(|id| draft.view().unrestricted().is_dismissed(id));
            if !is_kept && *before != after && (who(before).is_none() || who(before) != who(&after))
            {
                reassign::mention(draft, mention, after);
                budget -= 1;
            }
            if budget == 0 {
                return;
            }
        }
        if !admitted {
            return;
        }
    }
}

/// Revisits the mentions of every label that a person has.
pub fn revisit_person(draft: &mut Draft, person: Id) {
    let held = draft.view().unrestricted().identifiers_of(person);
    let labels: Vec<Label> = held.iter().map(|held| held.label.clone()).collect();
    labels.iter().for_each(|label| revisit(draft, label));
}

/// Resolves a mention against everything known, whoever is writing, so that a hidden namesake
/// still makes it ambiguous.
fn settle(draft: &mut Draft, sensitivity: Sensitivity, mention: &Mention) -> Resolution {
    let view = draft.view().unrestricted();
    let reference = Reference::from(mention);
    let resolution = resolve(view, &reference);
    if let Some(person) = resolution.person {
        note_name(draft, sensitivity, person, mention);
        return resolution;
    }
    if !matches!(resolution.reason, Reason::Unknown | Reason::UnverifiedOnly) {
        return resolution;
    }
    if mention.label.kind.is_contact()
        && view.state.suppresses(&draft.context.secret.address(&mention.label))
    {
        return resolution;
    }
    let companies = view.state.keyed::<Organization>(mention.label.key(Kind::Organization));
    match why_not_a_person(view.state, &reference).or(companies.first().map(|_| Reason::Group)) {
        Some(reason) => Resolution::none(reason),
        // Several people by that name make a tie unclear, but each "my brother" may be another.
        None if resolution.outcome == MentionOutcome::Ambiguous
            && mention.label.kind == IdentifierKind::Name =>
        {
            resolution
        }
        None if mention.admits => {
            Resolution::to(admit(draft, sensitivity, mention), Reason::Admitted)
        }
        None => resolution,
    }
}

pub fn name_label(text: &str) -> Option<Label> {
    normalise::label(IdentifierKind::Name, text, None, None).ok()
}

/// A display name that can be shown as the person's name.
fn usable_name(draft: &Draft, mention: &Mention) -> Option<Label> {
    let name = name_label(&display_form(&mention.name.as_ref()?.value))?;
    let is_nobody = draft.state.policy().anonymous_labels.contains(&name.normalised);
    let has_letter = name.value.contains(char::is_alphabetic);
    (has_letter && !is_nobody && !name.value.contains('@')).then_some(name)
}

pub fn sighting(
    draft: &Draft,
    person: Id,
    label: Label,
    mention: &Mention,
    verification: Verification,
) -> Identifier {
    let context = (verification == Verification::Stated).then_some(mention.context);
    let evidence_at = mention.at;
    let seen_in = Some(mention.source);
    Identifier {
        verification,
        evidence_at,
        seen_in,
        context,
        ..person::identifier(draft, person, label)
    }
}

pub fn admit(draft: &mut Draft, sensitivity: Sensitivity, mention: &Mention) -> Id {
    let label = &mention.label;
    let name = usable_name(draft, mention);
    let stand_in = || name_label(label.value.trim_start_matches('@').split('@').next()?);
    let (shown, admission, verification) = match label.kind.is_contact() {
        true => (
            name.clone().or_else(stand_in),
            Admission::Correspondence,
            Verification::ChannelObserved,
        ),
        false => (None, Admission::OwnerStated, Verification::Stated),
    };
    let person = person::named(shown.as_ref().unwrap_or(label), Standing::Provisional, admission);
    let id = draft.add(sensitivity, Person { seen_in: Some(mention.source), ..person });
    draft.add(sensitivity, sighting(draft, id, label.clone(), mention, verification));
    if let Some(name) = name {
        draft.add(sensitivity, sighting(draft, id, name, mention, Verification::Unverified));
    }
    id
}

/// Remembers the names that a correspondent is shown under, so that another person's name
/// on the same address is seen to conflict. The first one replaces a stand-in.
fn note_name(draft: &mut Draft, sensitivity: Sensitivity, id: Id, mention: &Mention) {
    let view = draft.view().unrestricted();
    let is_correspondent = |person: &Entry<Person>| {
        person.admission == Admission::Correspondence && person.standing == Standing::Provisional
    };
    let person = view.get::<Person>(view.survivor(id)).filter(is_correspondent).map(Held::from);
    let (Some(mut person), Some(name)) = (person, usable_name(draft, mention)) else { return };
    let known = view.names_of(id);
    let is_new =
        Name::parse(&name.value).likeness_to_any(&known, view.state.policy()) != Likeness::Same;
    if !is_new
        || why_not_a_person(view.state, &mention.into()).is_some()
        || known.len() >= OBSERVED_NAMES
    {
        return;
    }
    if known.is_empty() && sensitivity <= person.sensitivity {
        let Person { standing, admission, pinned, .. } = person.body;
        person.body = Person {
            pinned,
            seen_in: Some(mention.source),
            ..person::named(&name, standing, admission)
        };
        draft.revise(person);
    }
    draft.add(sensitivity, sighting(draft, id, name, mention, Verification::Unverified));
}
