//! Changing whose a record is, in a way that an operation can record and undo.

use itertools::Itertools;

use crate::{
    Id, Record,
    draft::{Draft, Editable, editable},
    record::{
        Assertion, Assignment, Cause, Claim, Mention, MentionOutcome, Participant, Party,
        Provenance, Reason, Resolution, Source, Standing, Status, Summary,
    },
};

impl Assignment {
    /// Returns the part of a record that an operation can change, or `None` if its kind has no such
    /// part.
    pub(crate) fn of(record: &Record) -> Option<Assignment> {
        Some(match record {
            Record::Person(person) => Assignment::Standing(person.standing),
            Record::Identifier(identifier) => Assignment::Identifier {
                person: identifier.person,
                source: identifier.source,
                status: identifier.status,
            },
            Record::Mention(mention) => Assignment::Mention(mention.resolution.clone()),
            Record::Assertion(claim) => {
                Assignment::Assertion { parties: claim.claim.parties(), cause: claim.cause }
            }
            Record::Participant(part) => Assignment::Participant(part.party),
            Record::Summary(summary) => Assignment::About(summary.about.clone()),
            Record::Source(source) => match &source.provenance {
                Provenance::Direct { about } => Assignment::About(about.clone()),
                Provenance::Message(_) => return None,
            },
            Record::Redirect(redirect) => Assignment::InForce(redirect.active),
            Record::Separation(separation) => Assignment::InForce(separation.active),
            Record::Suggestion(suggestion) => Assignment::InForce(suggestion.open),
            Record::Operation(operation) => Assignment::Operation(operation.state),
            _ => return None,
        })
    }

    /// Returns the assignment that a new record is given when the operation that made it is undone.
    pub(crate) fn withdrawn(&self) -> Assignment {
        match self.clone() {
            Assignment::Standing(_) => Assignment::Standing(Standing::Dismissed),
            Assignment::Identifier { person, source, .. } => {
                Assignment::Identifier { person, source, status: Status::Retracted }
            }
            Assignment::Mention(_) => Assignment::Mention(dismissal()),
            Assignment::InForce(_) => Assignment::InForce(false),
            unchanged => unchanged,
        }
    }

    /// Returns the ids of the records that the assignment refers to.
    pub(crate) fn ids(&self) -> Vec<Id> {
        match self {
            Assignment::Identifier { person, source, .. } => {
                [*person].into_iter().chain(*source).collect()
            }
            Assignment::Mention(resolution) => resolution.person.into_iter().collect(),
            Assignment::Assertion { parties, .. } => {
                parties.iter().filter_map(|party| party.id()).collect()
            }
            Assignment::Participant(party) => party.id().into_iter().collect(),
            Assignment::About(about) => about.clone(),
            _ => Vec::new(),
        }
    }

    /// Writes the assignment into a record. It changes nothing in a record of another kind.
    fn apply(self, record: &mut Record) {
        match (self, record) {
            (Assignment::Standing(standing), Record::Person(person)) => person.standing = standing,
            (Assignment::Identifier { person, source, status }, Record::Identifier(identifier)) => {
                identifier.person = person;
                identifier.source = source;
                identifier.status = status;
            }
            (Assignment::Mention(resolution), Record::Mention(mention)) => {
                mention.resolution = resolution
            }
            (Assignment::Assertion { parties, cause }, Record::Assertion(assertion)) => {
                let places = match &mut assertion.claim {
                    Claim::Fact { subject, .. } => vec![subject],
                    Claim::Relationship { subject, object, .. } => vec![subject, object],
                    Claim::Commitment { debtor, beneficiary, .. } => vec![debtor, beneficiary],
                };
                places.into_iter().zip(parties).for_each(|(place, party)| *place = party);
                assertion.cause = cause;
            }
            (Assignment::Participant(party), Record::Participant(part)) => part.party = party,
            (Assignment::About(about), Record::Summary(summary)) => summary.about = about,
            (Assignment::About(about), Record::Source(source)) => {
                source.provenance = Provenance::Direct { about }
            }
            (Assignment::InForce(active), Record::Redirect(redirect)) => redirect.active = active,
            (Assignment::InForce(active), Record::Separation(separation)) => {
                separation.active = active
            }
            (Assignment::InForce(open), Record::Suggestion(suggestion)) => suggestion.open = open,
            (Assignment::Operation(state), Record::Operation(operation)) => operation.state = state,
            _ => {}
        }
    }
}

/// Returns the resolution of a mention that the owner said is not of a person.
pub fn dismissal() -> Resolution {
    Resolution::open(MentionOutcome::Dismissed, Reason::OwnerDecision, [])
}

/// Appends a revision of a record that differs only in its assignment, unless nothing would change.
pub fn set(draft: &mut Draft, id: Id, assignment: Assignment) {
    let Some(current) = draft.state.record(id) else { return };
    let mut record = current.record.clone();
    let number = current.number;
    let sensitivity = current.sensitivity;
    assignment.apply(&mut record);
    if record != current.record {
        draft.append(id, number + 1, sensitivity, record);
    }
}

/// Gives a mention a new resolution, and moves the assertions and participants that have the
/// mention as a party.
pub fn mention(draft: &mut Draft, mention: Editable<Mention>, resolution: Resolution) {
    let moved = Party::Mention { mention: mention.id, person: resolution.person };
    let follow = |party: Party| if party.mention() == Some(mention.id) { moved } else { party };
    set(draft, mention.id, Assignment::Mention(resolution));
    let via = Mention::via_key(mention.id);
    for claim in editable(draft.state.keyed::<Assertion>(via)) {
        assertion(draft, &claim, follow);
    }
    for part in editable(draft.state.keyed::<Participant>(via)) {
        participant(draft, &part, moved);
    }
}

/// Replaces each party of an assertion with what `party` returns for it.
pub fn assertion(
    draft: &mut Draft,
    assertion: &Editable<Assertion>,
    party: impl Fn(Party) -> Party,
) {
    let before = assertion.body.claim.parties();
    let parties: Vec<Party> = before.iter().copied().map(party).collect();
    if parties == before {
        return;
    }
    // The texts of the direct writes behind the assertion move too, so that they are erased with
    // the new parties and not with the old.
    let about = |parties: &[Party]| {
        [assertion.id]
            .into_iter()
            .chain(parties.iter().filter_map(|party| party.id()))
            .unique()
            .collect_vec()
    };
    for write in editable(draft.state.referrers::<Source>(assertion.id)) {
        if write.body.provenance == (Provenance::Direct { about: about(&before) }) {
            set(draft, write.id, Assignment::About(about(&parties)));
        }
    }
    set(draft, assertion.id, Assignment::Assertion { parties, cause: Cause::Reassigned });
}

/// Gives a participant another party. The interaction's summary and direct writes may name that
/// person, so they come to depend on them too.
pub fn participant(draft: &mut Draft, part: &Editable<Participant>, party: Party) {
    set(draft, part.id, Assignment::Participant(party));
    let interaction = part.body.interaction;
    let summaries = draft
        .state
        .parts::<Summary>(interaction)
        .into_iter()
        .map(|text| (text.id(), text.about.clone()));
    let writes = draft.state.referrers::<Source>(interaction).into_iter();
    let texts: Vec<_> =
        summaries.chain(writes.map(|text| (text.id(), text.revision.depends_on.clone()))).collect();
    for (id, mut about) in texts {
        about.extend(party.person().filter(|person| !about.contains(person)));
        set(draft, id, Assignment::About(about));
    }
}
