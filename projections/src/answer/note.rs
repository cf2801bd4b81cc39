//! The reply to a note, and the conflicts that notes leave for the owner.

use kith_domain::{
    Id,
    command::{ClaimOutcome, NoteMention, NoteResult, PersonOutcome},
    record::{self, Mention},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Assertion, Detail, Renderer};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Noted {
    /// The stored words.
    pub source_id: Id,
    pub people: Vec<NotedPerson>,
    /// What the note made, found on record already, changed or ended.
    pub formed: Vec<NotedRecord>,
    /// Jobs and commitments that still stand, though the note may have been meant to end them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub still_open: Vec<NotedRecord>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NotedPerson {
    /// As the note called them.
    pub name: String,
    pub person_id: Id,
    pub outcome: PersonOutcome,
    /// Their name in the directory, if it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// Whether the name was only a short form of theirs, as Ken Lay is of Kenneth Lay.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub likely: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NotedRecord {
    pub id: Id,
    pub revision: u32,
    /// `fact`, `relationship`, `commitment` or `interaction`.
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<ClaimOutcome>,
    pub statement: String,
}

/// Affirming either claim settles it in that one's favour.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Conflict {
    /// What the owner wrote directly.
    pub written: Vec<Assertion>,
    /// What a later note says has taken its place.
    pub noted: Assertion,
}

fn with_dates(claim: &Assertion) -> String {
    let mut notes = Vec::new();
    if let Detail::Commitment { state, due, .. } = &claim.detail {
        notes.push(state.to_string());
        notes.extend(due.iter().map(|date| format!("due {date}")));
    }
    let day = |date: &String| date.chars().take("YYYY-MM-DD".len()).collect::<String>();
    notes.extend(claim.valid_from.iter().map(|date| format!("from {}", day(date))));
    notes.extend(claim.valid_to.iter().map(|date| format!("until {}", day(date))));
    match notes.is_empty() {
        true => claim.statement.clone(),
        false => format!("{} ({})", claim.statement, notes.join(", ")),
    }
}

impl Renderer<'_> {
    pub fn noted(&self, done: &NoteResult) -> Option<Noted> {
        let formed =
            done.formed.iter().filter_map(|(id, outcome)| self.noted_record(*id, Some(*outcome)));
        Some(Noted {
            people: done.people.iter().filter_map(|one| self.noted_person(one)).collect(),
            formed: formed.collect(),
            still_open: done
                .still_open
                .iter()
                .filter_map(|id| self.noted_record(*id, None))
                .collect(),
            source_id: self.view.get::<record::Source>(done.source)?.id(),
        })
    }

    fn noted_person(&self, noted: &NoteMention) -> Option<NotedPerson> {
        let mention = self.view.get::<Mention>(noted.mention)?;
        let person = self.person(self.view.survivor(mention.resolution.person?))?;
        let name = mention.label.value.clone();
        Some(NotedPerson {
            display_name: Some(person.display_name).filter(|shown| *shown != name),
            name,
            person_id: person.id,
            outcome: noted.outcome,
            likely: noted.is_likely,
        })
    }

    fn noted_record(&self, id: Id, outcome: Option<ClaimOutcome>) -> Option<NotedRecord> {
        if let Some(claim) = self.assertion(id) {
            let statement = with_dates(&claim);
            return Some(NotedRecord {
                id,
                revision: claim.revision,
                kind: claim.kind.into(),
                outcome,
                statement,
            });
        }
        let event = self.interaction(id)?;
        let people = event.participants.iter().filter_map(|one| self.person(one.person_id?));
        let with: Vec<_> = people.map(|person| person.display_name).collect();
        let statement = format!(
            "{} on {} with {}",
            event.kind,
            event.occurred_at.unwrap_or_default(),
            with.join(", ")
        );
        Some(NotedRecord { id, revision: event.revision, kind: "interaction", outcome, statement })
    }

    pub fn conflict(&self, noted: Id) -> Option<Conflict> {
        let disputed = self.view.disputed_by(self.view.get::<record::Assertion>(noted)?.body);
        let written: Vec<_> = disputed.iter().filter_map(|own| self.assertion(own.id())).collect();
        let noted = self.assertion(noted).filter(|_| !written.is_empty())?;
        Some(Conflict { written, noted })
    }

    /// Whether a claim about someone waits for the owner to settle a conflict.
    pub(super) fn has_conflict(&self, person: Id) -> bool {
        let noted = self
            .view
            .only(self.view.state.keyed::<record::Assertion>(record::Making::disputing_key(None)));
        noted.iter().filter(|claim| !self.view.disputed_by(claim).is_empty()).any(|claim| {
            let mut people = claim.claim.parties().into_iter().filter_map(record::Party::person);
            people.any(|id| self.view.survivor(id) == person)
        })
    }
}
