//! Claims that an earlier built-in extractor formed, and that today's would not.

use kith_domain::{
    Entry, Id, Sensitivity,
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

use super::{Extraction, run::readable};
use crate::{Caller, Result, messages::Messages};

/// A claim that only the built-in extractor vouches for.
struct Drawn {
    claim: record::Assertion,
    /// The names of its parties, where a message's own words gave them.
    names: Vec<String>,
    citations: Vec<(Evidence, Source)>,
}

impl Drawn {
    /// `None` if the owner has touched the claim, or if anything supports it that the job did not read.
    fn of(renderer: &Renderer, job: &Extraction, id: Id) -> Option<Drawn> {
        let state = renderer.view.state;
        let claim = renderer.view.get::<record::Assertion>(id)?;
        let extractor = claim.making.extractor.as_deref()?;
        let is_touched = claim.making.corrected_at.is_some()
            || claim.authority == Authority::Owner
            || matches!(claim.cause, Cause::Reclassified | Cause::Reassigned);
        let is_older = extractor.starts_with("builtin@") && extractor != BUILT_IN;
        (is_older && !is_touched && claim.status == Status::Active).then_some(())?;
        let citation = |link: Entry<Evidence>| {
            let source = state.get::<Source>(link.source)?;
            let was_read = link.source <= job.after && job.wants(&source, Sensitivity::Public);
            (was_read && !source.message()?.form.proposed)
                .then(|| (link.body.clone(), source.body.clone()))
        };
        let citations: Vec<_> = state.parts::<Evidence>(id).into_iter().map(citation).collect();
        let mentions = claim
            .claim
            .parties()
            .into_iter()
            .filter_map(|party| state.get::<Mention>(party.mention()?));
        let names = mentions.filter(|mention| mention.role == Role::Mentioned);
        Some(Drawn {
            names: names.map(|mention| mention.label.normalised.clone()).collect(),
            claim: claim.body.clone(),
            citations: citations.into_iter().collect::<Option<_>>()?,
        })
    }

    fn is_still_formed(&self, zone: Option<&str>) -> bool {
        self.citations.iter().any(|(link, source)| {
            let findings =
                readable(source, zone).map(|message| message.extract()).unwrap_or_default();
            findings.found.iter().any(|finding| {
                finding.span.start < link.end
                    && link.start < finding.span.end
                    && self.has_the_content_of(finding)
                    && self.has_the_parties_of(finding, &findings, &source.text)
            })
        })
    }

    fn has_the_content_of(&self, finding: &Finding) -> bool {
        let wording = |text: &str| Wording::of(text, &Default::default());
        match (&self.claim.claim, &finding.found) {
            (
                Claim::Relationship { predicate: stored, .. },
                Found::Relationship { predicate, .. },
            ) => {
                stored == predicate
                    || (*stored, *predicate) == (Predicate::Parent, Predicate::Child)
            }
            (Claim::Fact { .. }, Found::Fact { statement: words, .. })
            | (Claim::Commitment { .. }, Found::Commitment { description: words, .. }) => {
                wording(words).is_same_as(&wording(&self.claim.words()))
            }
            _ => false,
        }
    }

    fn has_the_parties_of(&self, finding: &Finding, findings: &Findings, text: &str) -> bool {
        let written = |who: Who| match who {
            Who::Figure(index) => {
                Some(normalise::name(&text[findings.figures[index].span.clone()]))
            }
            _ => None,
        };
        let found: Vec<String> = finding.found.parties().into_iter().filter_map(written).collect();
        self.names.iter().all(|name| found.contains(name))
    }
}

impl Messages {
    /// The outdated claims among those drawn from the messages that a job has read, newest first.
    pub async fn outdated_claims(&self, space: Id, job: &Extraction) -> Result<Vec<Assertion>> {
        let zone = self.store.owner_record(space).await?.timezone;
        let filter = ClaimFilter { include_inactive: true, ..ClaimFilter::default() };
        let mut paging = Paging::first(limits::PAGE_MAX);
        let mut outdated = Vec::new();
        loop {
            let mut reader = self.store.system_reader(space).await?;
            let Some(page) = reader.claims(&filter, paging).await? else { return Ok(outdated) };
            let drawn: Vec<Option<Drawn>> = reader
                .resolve(|renderer| {
                    page.items.iter().map(|claim| Drawn::of(renderer, job, claim.id)).collect()
                })
                .await?;
            for (claim, drawn) in page.items.into_iter().zip(drawn) {
                if drawn.is_some_and(|drawn| !drawn.is_still_formed(zone.as_deref())) {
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
        self.writes
            .write(caller, None, Command::CorrectAssertion(Box::new(correction)))
            .await
            .map(drop)
    }
}
