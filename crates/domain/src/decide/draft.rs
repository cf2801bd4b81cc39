//! A command in the making: what every decision uses to read records and append revisions.

use itertools::Itertools;

use super::Context;
use crate::{
    ActorKind, Entry, Id, Instant, Record, Refusal, Result, Revision, Sensitivity, State, View,
    command::{EndpointKind, EndpointRef, Ref, Target},
    record::{
        Body, Evidence, Mention, Organization, Party, Person, Promotion, Provenance, Source,
        Status, Summary, Support,
    },
};

/// A copy of a record, to be changed and appended as its next revision.
#[derive(Clone)]
pub struct Held<T> {
    pub id: Id,
    pub number: u32,
    pub by: ActorKind,
    pub sensitivity: Sensitivity,
    pub body: T,
}

impl<T: Body> From<Entry<'_, T>> for Held<T> {
    fn from(entry: Entry<'_, T>) -> Self {
        let Revision { id, number, by, sensitivity, .. } = *entry.revision;
        Held { id, number, by, sensitivity, body: entry.body.clone() }
    }
}

impl<T> Held<T> {
    pub fn expecting(self, revision: u32) -> Result<Self> {
        if self.number == revision {
            return Ok(self);
        }
        Err(Refusal::StaleRevision { field: "expected_revision".into(), current: self.number })
    }
}

pub fn held<T: Body>(entries: Vec<Entry<'_, T>>) -> Vec<Held<T>> {
    entries.into_iter().map(Held::from).collect()
}

pub struct Draft<'a> {
    pub state: &'a mut State,
    pub context: Context,
    /// What each earlier write of a batch returned.
    pub earlier: Vec<Option<Id>>,
    minted: u32,
}

impl<'a> Draft<'a> {
    pub fn new(state: &'a mut State, context: Context) -> Self {
        Draft { state, context, earlier: Vec::new(), minted: 0 }
    }

    pub fn view(&self) -> View<'_> {
        View { state: self.state, ceiling: self.context.ceiling, viewer: self.context.viewer }
    }

    pub fn now(&self) -> Instant {
        self.context.now
    }

    pub fn by_owner(&self) -> bool {
        self.context.actor.kind == ActorKind::Owner
    }

    pub fn require_owner(&self, field: &str) -> Result<()> {
        if self.by_owner() {
            return Ok(());
        }
        Err(Refusal::owner_required(field))
    }

    pub fn mint(&mut self) -> Id {
        self.minted += 1;
        Id::mint(self.context.now, self.minted, self.context.seed)
    }

    pub fn append(
        &mut self,
        id: Id,
        number: u32,
        mut sensitivity: Sensitivity,
        mut record: Record,
    ) {
        // However it is revised, a copy has no more authority and no less sensitivity than its origin.
        if let Record::Assertion(claim) = &mut record
            && let Some(origin) =
                claim.making.sharing.promotion.and_then(|id| self.state.get::<Promotion>(id))
        {
            claim.authority = claim.authority.min(origin.authority);
            sensitivity = sensitivity.max(origin.revision.level);
        }
        self.state.append(Revision {
            id,
            number,
            position: self.state.position().next(),
            recorded_at: self.context.now,
            by: self.context.actor.kind,
            sensitivity,
            level: sensitivity,
            depends_on: record.depends_on().into_iter().unique().collect(),
            record,
        });
    }

    /// Appends the first revision of a record whose id was minted ahead.
    pub fn create(&mut self, id: Id, sensitivity: Sensitivity, body: impl Into<Record>) -> Id {
        self.append(id, 1, sensitivity, body.into());
        id
    }

    pub fn add(&mut self, sensitivity: Sensitivity, body: impl Into<Record>) -> Id {
        let id = self.mint();
        self.create(id, sensitivity, body)
    }

    /// Appends the next revision. Making a record more sensitive does the same to the text
    /// of its direct writes, which would otherwise show again if it were later lowered.
    pub fn revise<T: Body>(&mut self, next: Held<T>) -> Id {
        let before = self.state.record(next.id).map(|current| current.sensitivity);
        if before.is_some_and(|before| before < next.sensitivity) {
            for source in held(self.state.referrers::<Source>(next.id)) {
                if source.sensitivity < next.sensitivity {
                    self.append(source.id, source.number + 1, next.sensitivity, source.body.into());
                }
            }
            self.raise_copies_of_cited_words(next.id, next.sensitivity);
        }
        self.append(next.id, next.number + 1, next.sensitivity, next.body.into());
        next.id
    }

    /// Other claims may quote the words that a claim was drawn from, and a mail's summary may repeat them.
    fn raise_copies_of_cited_words(&mut self, claim: Id, sensitivity: Sensitivity) {
        for own in held(self.state.parts::<Evidence>(claim)) {
            let Evidence { source, start, end, .. } = own.body;
            if self.state.get::<Source>(source).is_none_or(|source| source.message().is_none()) {
                continue;
            }
            let links = self.state.referrers::<Evidence>(source).into_iter();
            let quoting = links.filter(|link| {
                link.subject != claim
                    && !link.quote.is_empty()
                    && link.start < end
                    && start < link.end
            });
            let words = own.body.quote.split_whitespace().take(3).join(" ");
            let summaries = self.state.referrers::<Summary>(source).into_iter();
            let repeating = summaries.filter(|summary| {
                summary.source.is_none() && !words.is_empty() && summary.text.contains(&words)
            });
            let copies =
                quoting.map(|link| link.revision).chain(repeating.map(|summary| summary.revision));
            for copy in copies.filter(|copy| copy.sensitivity < sensitivity).cloned().collect_vec()
            {
                self.append(copy.id, copy.number + 1, sensitivity, copy.record);
            }
        }
    }

    pub fn id(&self, field: &str, reference: Ref) -> Result<Id> {
        match reference.0 {
            Target::Id(id) => Ok(id),
            Target::Earlier(index) => {
                (self.earlier.get(index).copied().flatten()).ok_or_else(|| {
                    Refusal::invalid(field, "must refer to an earlier write of a batch")
                })
            }
        }
    }

    /// A visible record of one kind, which `field` names.
    pub fn find<T: Body>(&self, field: &str, reference: impl Into<Ref>) -> Result<Held<T>> {
        let id = self.id(field, reference.into())?;
        self.view().get(id).map(Held::from).ok_or_else(|| Refusal::not_found(field))
    }

    /// A visible person. The id is kept even if they are merged, so that what is written
    /// about them goes back to them if the merge is undone.
    pub fn person(&self, field: &str, reference: impl Into<Ref>) -> Result<Id> {
        Ok(self.find::<Person>(field, reference)?.id)
    }

    pub fn mention(&self, field: &str, reference: Ref) -> Result<Party> {
        let mention = self.find::<Mention>(field, reference)?;
        mention.body.resolution.person.map(|person| self.person(field, person)).transpose()?;
        Ok(Party::Mention { mention: mention.id, person: mention.body.resolution.person })
    }

    /// A time that is not in the future. A client's clock may run a little ahead of the database's.
    pub fn past(&self, field: &str, time: &str) -> Result<Instant> {
        let at: Instant = time.parse().map_err(|problem| Refusal::invalid(field, problem))?;
        if at > self.now().plus_minutes(1) {
            return Err(Refusal::invalid(field, "must not be in the future"));
        }
        Ok(at)
    }

    pub fn party(&self, field: &str, endpoint: &EndpointRef) -> Result<Party> {
        let id = endpoint.id.ok_or_else(|| Refusal::required("id"));
        let party = match endpoint.kind {
            EndpointKind::Owner | EndpointKind::Agent if id.is_ok() => {
                Err(Refusal::invalid("id", "must be left out for the owner or the agent"))
            }
            EndpointKind::Owner => Ok(Party::Owner),
            EndpointKind::Agent => Ok(Party::Agent),
            EndpointKind::Person => id.and_then(|id| self.person("id", id)).map(Party::Person),
            EndpointKind::Organization => id.and_then(|id| self.organization(id)),
            EndpointKind::Mention => id.and_then(|id| self.mention("id", id)),
        };
        party.map_err(|refusal| refusal.within(field))
    }

    fn organization(&self, reference: Ref) -> Result<Party> {
        let organization = self.find::<Organization>("id", reference)?;
        match organization.body.status {
            Status::Active => Ok(Party::Organization(organization.id)),
            Status::Retracted => Err(Refusal::conflict("id", "retracted", "reinstate it first")),
        }
    }

    /// The sensitivity of a new record, which the writer must be able to read back.
    pub fn classify(&self, asked: Option<Sensitivity>) -> Result<Sensitivity> {
        let sensitivity = asked.unwrap_or(Sensitivity::Sensitive);
        if sensitivity > self.context.ceiling {
            let advice = "is above your ceiling; records are `sensitive` unless you say otherwise";
            return Err(Refusal::forbidden("sensitivity", "above_ceiling", advice));
        }
        Ok(sensitivity)
    }

    /// The sensitivity of a record's next revision.
    pub fn reclassify(&self, now: Sensitivity, asked: Option<Sensitivity>) -> Result<Sensitivity> {
        match asked {
            Some(asked) if asked != now => {
                self.require_owner("sensitivity")?;
                self.classify(Some(asked))
            }
            _ => Ok(now),
        }
    }

    /// Records the text of a direct write as its source.
    pub fn direct_source(&mut self, about: Vec<Id>, text: &str, sensitivity: Sensitivity) -> Id {
        let provenance = Provenance::Direct { about };
        self.add(sensitivity, Source { text: text.to_owned(), at: self.now(), provenance })
    }

    /// Makes a direct write the evidence for the revision of `subject` just appended. Its text is
    /// tied to that revision's parties, and to whomever else it may be `naming`.
    pub fn cite_write(
        &mut self,
        subject: Id,
        naming: &[Id],
        text: &str,
        support: Support,
    ) -> Option<Id> {
        let cited = self.state.record(subject)?;
        let number = cited.number;
        let sensitivity = cited.sensitivity;
        let about = [subject].iter().chain(&cited.depends_on).chain(naming).copied().collect();
        let source = self.direct_source(about, text, sensitivity);
        let revision = number;
        let end = text.len();
        let quote = text.to_owned();
        self.add(
            sensitivity,
            Evidence { revision, support, end, quote, ..Evidence::bare(subject, source) },
        );
        Some(source)
    }
}
