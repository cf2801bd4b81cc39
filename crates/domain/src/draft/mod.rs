//! A decision in progress. Every command reads records and appends revisions through a [`Draft`].

pub mod fields;
pub mod references;

use itertools::Itertools;

use crate::{
    Actor, ActorKind, Entry, Id, Instant, Record, Refusal, Result, Revision, Sensitivity, State,
    View, Viewer,
    fingerprint::Secret,
    record::{Body, Evidence, OperationState, Promotion, Provenance, Source, Summary, Support},
};

/// All that a decision needs from the world besides the state.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    pub actor: Actor,
    /// The highest sensitivity that the caller may see or write.
    pub ceiling: Sensitivity,
    pub viewer: Viewer,
    /// The time at which the command is recorded.
    pub now: Instant,
    /// Randomness for new ids.
    pub seed: u64,
    /// The key with which fingerprints are made.
    pub secret: Secret,
}

/// A copy of a record's current revision, which can be changed and passed to [`Draft::revise`].
#[derive(Clone)]
pub struct Editable<T> {
    pub id: Id,
    /// The number of the revision that was copied. It is 0 for a record that does not exist yet.
    pub number: u32,
    pub by: ActorKind,
    pub sensitivity: Sensitivity,
    pub body: T,
}

impl<T: Body> From<Entry<'_, T>> for Editable<T> {
    fn from(entry: Entry<'_, T>) -> Self {
        let Revision { id, number, by, sensitivity, .. } = *entry.revision;
        Editable { id, number, by, sensitivity, body: entry.body.clone() }
    }
}

impl<T> Editable<T> {
    /// Refuses to go on unless this is the revision that the caller expected.
    pub fn expecting(self, revision: u32) -> Result<Self> {
        if self.number == revision {
            return Ok(self);
        }
        Err(Refusal::StaleRevision { field: "expected_revision".into(), current: self.number })
    }
}

/// Copies some entries so that they can be changed, and so that they no longer borrow the state.
pub fn editable<T: Body>(entries: Vec<Entry<'_, T>>) -> Vec<Editable<T>> {
    entries.into_iter().map(Editable::from).collect()
}

/// The state that a command is decided against, with what is known of its caller. Revisions are
/// appended to the state at once, so each step sees what the earlier steps wrote.
pub struct Draft<'a> {
    pub state: &'a mut State,
    pub context: Context,
    /// The id that each earlier write of a batch returned, which `$N` refers to.
    pub earlier: Vec<Option<Id>>,
    /// How many ids the command has made so far.
    minted: u32,
}

impl<'a> Draft<'a> {
    /// Begins the decision of one command.
    pub fn new(state: &'a mut State, context: Context) -> Self {
        Draft { state, context, earlier: Vec::new(), minted: 0 }
    }

    /// Returns the state as the caller may see it.
    pub fn view(&self) -> View<'_> {
        View { state: self.state, ceiling: self.context.ceiling, viewer: self.context.viewer }
    }

    /// Returns the time at which the command is recorded.
    pub fn now(&self) -> Instant {
        self.context.now
    }

    /// Whether the caller is the owner, and not an agent or Kith itself.
    pub fn by_owner(&self) -> bool {
        self.context.actor.kind == ActorKind::Owner
    }

    /// Refuses any caller but the owner, in the name of `field`.
    pub fn require_owner(&self, field: &str) -> Result<()> {
        if self.by_owner() {
            return Ok(());
        }
        Err(Refusal::owner_required(field))
    }

    /// Makes a new id. Each id depends on how many were made before it, so the order of calls
    /// matters.
    pub fn mint(&mut self) -> Id {
        self.minted += 1;
        Id::mint(self.context.now, self.minted, self.context.seed)
    }

    /// Appends a revision with a given number. Most steps use [`Draft::add`] or [`Draft::revise`]
    /// instead.
    pub fn append(
        &mut self,
        id: Id,
        number: u32,
        mut sensitivity: Sensitivity,
        mut record: Record,
    ) {
        // An assertion that was copied from another space never has more authority or less
        // sensitivity than its origin, however it is revised.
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

    /// Appends the first revision of a record whose id was made earlier with [`Draft::mint`].
    pub fn create(&mut self, id: Id, sensitivity: Sensitivity, body: impl Into<Record>) -> Id {
        self.append(id, 1, sensitivity, body.into());
        id
    }

    /// Appends the first revision of a new record, and returns its id.
    pub fn add(&mut self, sensitivity: Sensitivity, body: impl Into<Record>) -> Id {
        let id = self.mint();
        self.create(id, sensitivity, body)
    }

    /// Appends the next revision of a record.
    ///
    /// Making a record more sensitive does the same to the text of its direct writes. Otherwise
    /// that text would show again if the record were later made less sensitive.
    pub fn revise<T: Body>(&mut self, next: Editable<T>) -> Id {
        let before = self.state.record(next.id).map(|current| current.sensitivity);
        if before.is_some_and(|before| before < next.sensitivity) {
            for source in editable(self.state.referrers::<Source>(next.id)) {
                if source.sensitivity < next.sensitivity {
                    self.append(source.id, source.number + 1, next.sensitivity, source.body.into());
                }
            }
            self.raise_copies_of_cited_words(next.id, next.sensitivity);
        }
        self.append(next.id, next.number + 1, next.sensitivity, next.body.into());
        next.id
    }

    /// Raises the sensitivity of the other records that hold the words which a claim was drawn
    /// from: other claims' quotes of the same span, and a mail's summary that repeats them.
    fn raise_copies_of_cited_words(&mut self, claim: Id, sensitivity: Sensitivity) {
        for citation in editable(self.state.parts::<Evidence>(claim)) {
            let Evidence { source, start, end, .. } = citation.body;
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
            let words = citation.body.quote.split_whitespace().take(3).join(" ");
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

    /// Reads a time that must not be in the future. One minute is allowed, because a client's clock
    /// may run ahead of the database's.
    pub fn past(&self, field: &str, time: &str) -> Result<Instant> {
        let at: Instant = time.parse().map_err(|problem| Refusal::invalid(field, problem))?;
        if at > self.now().plus_minutes(1) {
            return Err(Refusal::invalid(field, "must not be in the future"));
        }
        Ok(at)
    }

    /// Returns the sensitivity for a new record: the requested one, or `sensitive` by default. It
    /// must be within the ceiling, so that the writer can read the record back.
    pub fn classify(&self, requested: Option<Sensitivity>) -> Result<Sensitivity> {
        let sensitivity = requested.unwrap_or(Sensitivity::Sensitive);
        if sensitivity > self.context.ceiling {
            let advice = "is above your ceiling; records are `sensitive` unless you say otherwise";
            return Err(Refusal::forbidden("sensitivity", "above_ceiling", advice));
        }
        Ok(sensitivity)
    }

    /// Returns the sensitivity for the next revision of a record that has the sensitivity `now`.
    /// Only the owner may change it.
    pub fn reclassify(
        &self,
        now: Sensitivity,
        requested: Option<Sensitivity>,
    ) -> Result<Sensitivity> {
        match requested {
            Some(requested) if requested != now => {
                self.require_owner("sensitivity")?;
                self.classify(Some(requested))
            }
            _ => Ok(now),
        }
    }

    /// Stores the text of a direct write as a source that is `about` some records, and returns the
    /// source's id. A step calls this for the words that need evidence, such as a name or a
    /// statement. A record that depends on such a source stays when the messages about it are erased.
    pub fn direct_source(&mut self, about: Vec<Id>, text: &str, sensitivity: Sensitivity) -> Id {
        let provenance = Provenance::Direct { about };
        self.add(sensitivity, Source { text: text.to_owned(), at: self.now(), provenance })
    }

    /// Stores the text of a direct write, cites it as evidence for the revision of `subject` that
    /// was just appended, and returns the source's id.
    ///
    /// The text is hidden and erased with the subject, with its parties, and with the further
    /// records in `naming`.
    pub fn cite_write(
        &mut self,
        subject: Id,
        naming: &[Id],
        text: &str,
        support: Support,
    ) -> Option<Id> {
        let cited = self.state.record(subject)?;
        let revision = cited.number;
        let sensitivity = cited.sensitivity;
        let about = [subject].iter().chain(&cited.depends_on).chain(naming).copied().collect();
        let source = self.direct_source(about, text, sensitivity);
        let end = text.len();
        let quote = text.to_owned();
        self.add(
            sensitivity,
            Evidence { revision, support, end, quote, ..Evidence::bare(subject, source) },
        );
        Some(source)
    }
}

/// Checks that an identity operation or an erasure is a preview that can still be applied.
pub fn check_preview(
    draft: &Draft,
    state: OperationState,
    expires_at: Option<Instant>,
) -> Result<()> {
    let refuse = |code, advice| Err(Refusal::conflict("operation_id", code, advice));
    if state != OperationState::Preview {
        refuse("already_applied", "was applied already; read it to see its state")
    } else if expires_at.is_some_and(|expiry| draft.now() > expiry) {
        refuse("preview_expired", "has expired; make a new preview")
    } else {
        Ok(())
    }
}
