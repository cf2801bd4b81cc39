//! Finding and retracting outdated claims. A claim is outdated if an earlier version of the built-in
//! extractor formed it, and the present version does not find it in the same messages.

use kith_domain::{
    Entry, Id, Sensitivity, State,
    command::{Command, Correction, CorrectionKind, Finding, Findings, Found, Who},
    limits, normalise,
    record::{self, Authority, Cause, Claim, Evidence, Mention, Predicate, Role, Source, Status},
    wording::Wording,
};
use kith_formation::BUILT_IN;
use kith_projections::{
    Paging,
    answer::{Assertion, Renderer},
    query::ClaimFilter,
};

use super::{progress::Extraction, run::extractor_input};
use crate::{Caller, Result, messages::Messages};

/// A claim that has no support but an earlier version of the built-in extractor.
struct OldClaim {
    assertion: record::Assertion,
    /// The normalised names of those of its parties whom a message's text named.
    names: Vec<String>,
    citations: Vec<Citation>,
}

/// The words of a message that a claim was formed from.
struct Citation {
    evidence: Evidence,
    source: Source,
}

impl Citation {
    /// Returns `None` unless the source is a message that the job has read and that had no proposals.
    fn load(state: &State, job: &Extraction, evidence: Entry<Evidence>) -> Option<Citation> {
        let source = state.get::<Source>(evidence.source)?;
        let was_read = evidence.source <= job.after && job.wants(&source, Sensitivity::Public);
        (was_read && !source.message()?.form.proposed)
            .then(|| Citation { evidence: evidence.body.clone(), source: source.body.clone() })
    }
}

impl OldClaim {
    /// Returns `None` if the claim is inactive or from another extractor, if the owner has changed or
    /// confirmed it, or if it cites anything that the job has not read.
    fn load(renderer: &Renderer, job: &Extraction, id: Id) -> Option<OldClaim> {
        let state = renderer.view.state;
        let assertion = renderer.view.get::<record::Assertion>(id)?;
        let extractor = assertion.making.extractor.as_deref()?;
        let is_from_older_version = extractor.starts_with("builtin@") && extractor != BUILT_IN;
        let was_edited = assertion.making.corrected_at.is_some()
            || assertion.authority == Authority::Owner
            || matches!(assertion.cause, Cause::Reclassified | Cause::Reassigned);
        if !is_from_older_version || was_edited || assertion.status != Status::Active {
            return None;
        }
        // Every source and mention is looked up before any `None` ends this, so one query loads them all.
        let evidence = state.parts::<Evidence>(id).into_iter();
        let citations: Vec<_> = evidence.map(|link| Citation::load(state, job, link)).collect();
        let parties = assertion.claim.parties().into_iter();
        let mentions = parties.filter_map(|party| state.get::<Mention>(party.mention()?));
        let in_text = mentions.filter(|mention| mention.role == Role::Mentioned);
        Some(OldClaim {
            names: in_text.map(|mention| mention.label.normalised.clone()).collect(),
            assertion: assertion.body.clone(),
            citations: citations.into_iter().collect::<Option<_>>()?,
        })
    }

    /// Whether the present extractor finds the same claim in words that overlap one of its citations.
    fn is_still_found(&self, zone: Option<&str>) -> bool {
        self.citations.iter().any(|Citation { evidence, source }| {
            let findings =
                extractor_input(source, zone).map(|message| message.extract()).unwrap_or_default();
            findings.found.iter().any(|finding| {
                finding.span.start < evidence.end
                    && evidence.start < finding.span.end
                    && self.has_the_content_of(finding)
                    && self.has_the_parties_of(finding, &findings, &source.text)
            })
        })
    }

    /// Whether a finding is the same kind of relationship, or a fact or commitment with the same wording.
    fn has_the_content_of(&self, finding: &Finding) -> bool {
        let wording = |text: &str| Wording::of(text, &Default::default());
        match (&self.assertion.claim, &finding.found) {
            (
                Claim::Relationship { predicate: stored, .. },
                Found::Relationship { predicate: found, .. },
            ) => {
                // "Child" is stored as "parent", with the two parties exchanged.
                stored == found || (*stored == Predicate::Parent && *found == Predicate::Child)
            }
            (Claim::Fact { .. }, Found::Fact { statement: text, .. })
            | (Claim::Commitment { .. }, Found::Commitment { description: text, .. }) => {
                wording(text).is_same_as(&wording(&self.assertion.words()))
            }
            _ => false,
        }
    }

    /// Whether everyone whom the claim names is a party of a finding in `text`.
    fn has_the_parties_of(&self, finding: &Finding, findings: &Findings, text: &str) -> bool {
        let name_in_text = |party: Who| match party {
            Who::Figure(index) => {
                Some(normalise::name(&text[findings.figures[index].span.clone()]))
            }
            _ => None,
        };
        let found_names: Vec<String> =
            finding.found.parties().into_iter().filter_map(name_in_text).collect();
        self.names.iter().all(|name| found_names.contains(name))
    }
}

impl Messages {
    /// Lists the outdated claims among those formed from the messages that a job has read, newest first.
    pub async fn outdated_claims(&self, space: Id, job: &Extraction) -> Result<Vec<Assertion>> {
        let zone = self.store.owner_record(space).await?.timezone;
        let filter = ClaimFilter { include_inactive: true, ..ClaimFilter::default() };
        let mut paging = Paging::first(limits::PAGE_MAX);
        let mut outdated = Vec::new();
        loop {
            let mut reader = self.store.system_reader(space).await?;
            let Some(page) = reader.claims(&filter, paging).await? else { return Ok(outdated) };
            let old_claims: Vec<Option<OldClaim>> = reader
                .resolve(|renderer| {
                    page.items.iter().map(|claim| OldClaim::load(renderer, job, claim.id)).collect()
                })
                .await?;
            for (claim, old) in page.items.into_iter().zip(old_claims) {
                if old.is_some_and(|old| !old.is_still_found(zone.as_deref())) {
                    outdated.push(claim);
                }
            }
            paging.after = page.next;
            if page.next.is_none() {
                return Ok(outdated);
            }
        }
    }

    /// Retracts a claim as the owner's `reject` does, so its history stays. It is refused if the claim has
    /// changed since it was listed.
    pub async fn retract_outdated(&self, caller: &Caller, claim: &Assertion) -> Result<()> {
        let correction = Correction::of(claim.id, claim.revision, CorrectionKind::Reject);
        let command = Command::CorrectAssertion(Box::new(correction));
        self.writes.write(caller, None, command).await.map(drop)
    }
}
