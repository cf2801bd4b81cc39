//! Replacing, deleting and pausing a person's dossier.

use itertools::Itertools;

use super::commands::{DossierStep, NewDossier};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity,
    draft::{Draft, Editable},
    policy::rules,
    record::{
        Assertion, Body, Category, Dossier, DossierClaim, Evidence, Excerpt, Footing, Pause,
        Person, Source, Status,
    },
    text::validate,
};

/// Applies a step to the dossier of a person's survivor, and returns the survivor's id.
pub fn step(draft: &mut Draft, person: Id, step: &DossierStep) -> Result<Id> {
    let person = draft.person("id", person).map(|id| draft.view().survivor(id))?;
    let level = draft.find::<Person>("id", person)?.sensitivity;
    match step {
        DossierStep::Pause(paused) => pause(draft, person, level, *paused)?,
        DossierStep::Delete => delete(draft, person, level),
        DossierStep::Replace(new, claims) => replace(draft, person, level, new, claims)?,
    }
    Ok(person)
}

/// Appends `body` as the next revision of `old`, or as a new record if there is none.
fn add_or_revise<T: Body>(
    draft: &mut Draft,
    old: Option<Editable<T>>,
    sensitivity: Sensitivity,
    body: T,
) {
    let id = old.as_ref().map_or_else(|| draft.mint(), |old| old.id);
    let number = old.map_or(0, |old| old.number);
    draft.revise(Editable { id, number, by: draft.context.actor.kind, sensitivity, body });
}

/// Pauses or resumes a dossier. Once the owner has paused it, only the owner may change that.
fn pause(draft: &mut Draft, person: Id, sensitivity: Sensitivity, paused: bool) -> Result<()> {
    let old = draft.view().pause_of(person).map(Editable::from);
    if old.as_ref().is_some_and(|old| old.by == ActorKind::Owner && old.body.paused) {
        draft.require_owner("paused")?;
    }
    add_or_revise(draft, old, sensitivity, Pause { person, paused });
    Ok(())
}

/// Replaces a dossier with an empty one, unless there is none or it is empty already.
fn delete(draft: &mut Draft, person: Id, sensitivity: Sensitivity) {
    let old = draft.view().dossier_of(person).map(Editable::from);
    if old.as_ref().is_none_or(|old| old.body.text.is_empty()) {
        return;
    }
    let empty = Dossier {
        person,
        text: String::new(),
        reason: String::new(),
        claims: Vec::new(),
        manual_verification: None,
        footing: Vec::new(),
    };
    add_or_revise(draft, old, sensitivity, empty);
}

/// Stores a new dossier, which is as private as its person and the messages that it cites.
fn replace(
    draft: &mut Draft,
    person: Id,
    mut sensitivity: Sensitivity,
    new: &NewDossier,
    claims: &[DossierClaim],
) -> Result<()> {
    let old = draft.view().dossier_of(person).map(Editable::from);
    let current = old.as_ref().map_or(0, |old| old.number);
    if new.expected_revision != current {
        return Err(Refusal::StaleRevision { field: "expected_revision".into(), current });
    }
    rules::check_category(draft, Category::Entity, !draft.by_owner())?;
    let mut footing = Vec::new();
    for cited in claims.iter().flat_map(|claim| &claim.evidence) {
        let source = draft.find::<Source>("source_id", cited.source_id)?;
        let secret = draft.context.secret;
        sensitivity = sensitivity.max(source.sensitivity);
        if secret
            .source(&source.body)
            .is_some_and(|message| draft.state.suppresses(&secret.quoting(&message)))
        {
            return Err(Refusal::conflict(
                "claims",
                "corrected",
                "cites a message from which the owner has removed something",
            ));
        }
        footing.extend(footing_of(draft, person, cited)?);
    }
    let dossier = Dossier {
        person,
        text: validate::statement("text", &new.text)?,
        reason: validate::statement("reason", &new.reason)?,
        claims: claims.to_vec(),
        manual_verification: new
            .manual_verification
            .as_ref()
            .map(|how| validate::statement("manual_verification", how))
            .transpose()?,
        footing: footing.into_iter().unique_by(|one| one.assertion).collect(),
    };
    add_or_revise(draft, old, sensitivity, dossier);
    Ok(())
}

/// Returns the assertions about a person that were drawn from the words of an excerpt. It refuses
/// the excerpt if one of them is hidden, or has since been retracted, corrected or ended.
fn footing_of(draft: &Draft, person: Id, cited: &Excerpt) -> Result<Vec<Footing>> {
    let view = draft.view();
    let mut footing = Vec::new();
    let links = draft.state.referrers::<Evidence>(cited.source_id);
    for link in links.iter().filter(|link| link.start < cited.end && cited.start < link.end) {
        let claim =
            draft.state.get::<Assertion>(link.subject).filter(|claim| view.concerns(claim, person));
        let Some(claim) = claim else { continue };
        let has_ended_since = claim.period.to.is_some()
            && (claim.evidence_at > claim.first_evidence_at || claim.making.corrected_at.is_some());
        if !view.shows(claim.revision)
            || claim.status == Status::Retracted
            || link.body.revision < claim.supported_since
            || has_ended_since && link.body.revision == claim.supported_since
        {
            return Err(Refusal::conflict(
                "claims",
                "corrected",
                "cites words whose claim has since been corrected, withheld or ended",
            ));
        }
        footing.push(Footing::of(claim.id(), &claim));
    }
    Ok(footing)
}
