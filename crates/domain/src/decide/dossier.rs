//! Replacing, deleting and pausing a person's dossier.

use itertools::Itertools;

use super::{
    draft::{Draft, Held},
    rule, text,
};
use crate::{
    Entry, Id, Refusal, Result, Sensitivity, View,
    command::{DossierStep, NewDossier},
    record::{
        Assertion, Category, Claim, Dossier, DossierClaim, Evidence, Footing, Party, Pause, Person,
        Source, Status,
    },
};

impl<'a> View<'a> {
    /// The latest dossier that was written for anyone in a person's cluster.
    pub fn dossier_of(&self, person: Id) -> Option<Entry<'a, Dossier>> {
        let all = self
            .cluster(person)
            .into_iter()
            .flat_map(|id| self.only(self.state.referrers::<Dossier>(id)));
        all.max_by_key(|dossier| dossier.revision.position)
    }

    pub fn pause_of(&self, person: Id) -> Option<Entry<'a, Pause>> {
        let all = self.cluster(person).into_iter().flat_map(|id| self.state.referrers::<Pause>(id));
        all.max_by_key(|pause| pause.revision.position)
    }

    /// Whether all that a dossier rests on stands as it did, and is still about its person.
    pub fn upholds(&self, dossier: &Dossier) -> bool {
        let stands = |footing: &&Footing| {
            self.get::<Assertion>(footing.assertion).is_some_and(|claim| {
                Footing::of(claim.id(), &claim) == **footing
                    && self.concerns(&claim, dossier.person)
            })
        };
        dossier.footing.iter().filter(stands).count() == dossier.footing.len()
    }

    fn concerns(&self, claim: &Assertion, person: Id) -> bool {
        claim
            .claim
            .parties()
            .iter()
            .filter_map(|party| party.person())
            .any(|id| self.survivor(id) == self.survivor(person))
    }
}

pub fn step(draft: &mut Draft, person: Id, step: &DossierStep) -> Result<Id> {
    let person = draft.person("id", person).map(|id| draft.view().survivor(id))?;
    let level = draft.find::<Person>("id", person)?.sensitivity;
    let by = draft.context.actor.kind;
    let old = draft.view().dossier_of(person).map(Held::from);
    let (sensitivity, body) = match step {
        DossierStep::Pause(paused) => {
            let known = draft.view().pause_of(person).map(Held::from);
            if known
                .as_ref()
                .is_some_and(|known| known.by == crate::ActorKind::Owner && known.body.paused)
            {
                draft.require_owner("paused")?;
            }
            let (id, number) =
                known.map_or_else(|| (draft.mint(), 0), |known| (known.id, known.number));
            draft.revise(Held {
                id,
                number,
                by,
                sensitivity: level,
                body: Pause { person, paused: *paused },
            });
            return Ok(person);
        }
        DossierStep::Delete if old.as_ref().is_none_or(|old| old.body.text.is_empty()) => {
            return Ok(person);
        }
        DossierStep::Delete => {
            let (text, reason) = Default::default();
            (
                level,
                Dossier {
                    person,
                    text,
                    reason,
                    claims: Vec::new(),
                    manual_verification: None,
                    footing: Vec::new(),
                },
            )
        }
        DossierStep::Replace(new, claims) => {
            let current = old.as_ref().map_or(0, |old| old.number);
            if new.expected_revision != current {
                return Err(Refusal::StaleRevision { field: "expected_revision".into(), current });
            }
            replacement(draft, (person, level), new, claims)?
        }
    };
    let (id, number) = old.map_or_else(|| (draft.mint(), 0), |old| (old.id, old.number));
    draft.revise(Held { id, number, by, sensitivity, body });
    Ok(person)
}

fn replacement(
    draft: &Draft,
    (person, mut sensitivity): (Id, Sensitivity),
    new: &NewDossier,
    claims: &[DossierClaim],
) -> Result<(Sensitivity, Dossier)> {
    let as_fact =
        Claim::Fact { subject: Party::Person(person), category: Category::Entity, birthday: None };
    rule::check(draft, &as_fact, !draft.by_owner())?;
    let view = draft.view();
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
        let links = draft.state.referrers::<Evidence>(cited.source_id);
        for link in links.iter().filter(|link| link.start < cited.end && cited.start < link.end) {
            let claim = draft
                .state
                .get::<Assertion>(link.subject)
                .filter(|claim| view.concerns(claim, person));
            let Some(claim) = claim else { continue };
            let has_ended_since = claim.period.to.is_some()
                && (claim.evidence_at > claim.first_evidence_at
                    || claim.making.corrected_at.is_some());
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
    }
    let dossier = Dossier {
        person,
        text: text::statement("text", &new.text)?,
        reason: text::statement("reason", &new.reason)?,
        claims: claims.to_vec(),
        manual_verification: new
            .manual_verification
            .as_ref()
            .map(|how| text::statement("manual_verification", how))
            .transpose()?,
        footing: footing.into_iter().unique_by(|one| one.assertion).collect(),
    };
    Ok((sensitivity, dossier))
}
