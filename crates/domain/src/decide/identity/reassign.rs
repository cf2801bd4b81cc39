//! Changing whose a record is, in a way that can be written down and taken back.

use itertools::Itertools;

use crate::{
    Id, Record,
    decide::draft::{Draft, Held, held},
    record::{
        Assertion, Assignment, Cause, Claim, Mention, MentionOutcome, Participant, Party,
        Provenance, Reason, Resolution, Source, Standing, Status, Summary,
    },
};

impl Assignment {
    pub(super) fn of(record: &Record) -> Option<Assignment> {
        Some(match record {
            Record::Person(person) => Assignment::Standing(person.standing),
            Record::Identifier(held) => Assignment::Identifier {
                person: held.person,
                source: held.source,
                status: held.status,
            },
            Record::Mention(mention) => Assignment::Mention(mention.resolution.clone()),
            Record::Assertion(claim) => {
                Assignment::Assertion { parties: claim.claim.parties(), cause: claim.cause }
            }
            Record::Participant(share) => Assignment::Participant(share.party),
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

    /// What a new record becomes when the operation that made it is undone.
    pub(super) fn withdrawn(&self) -> Assignment {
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

    /// Every record that it refers to.
    pub(super) fn ids(&self) -> Vec<Id> {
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

    fn apply(self, record: &mut Record) {
        match (self, record) {
            (Assignment::Standing(standing), Record::Person(person)) => person.standing = standing,
            (Assignment::Identifier { person, source, status }, Record::Identifier(held)) => {
                held.person = person;
                held.source = source;
                held.status = status;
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
            (Assignment::Participant(party), Record::Participant(share)) => share.party = party,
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

pub fn dismissal() -> Resolution {
    Resolution::open(MentionOutcome::Dismissed, Reason::OwnerDecision, [])
}

/// Appends a revision of any record that differs only in its assignment.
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

/// Gives a mention a new resolution, and its assertions and participants with it.
pub fn mention(draft: &mut Draft, mention: Held<Mention>, resolution: Resolution) {
    let moved = Party::Mention { mention: mention.id, person: resolution.person };
    let follow = |party: Party| if party.mention() == Some(mention.id) { moved } else { party };
    set(draft, mention.id, Assignment::Mention(resolution));
    let via = Mention::via_key(mention.id);
    for claim in held(draft.state.keyed::<Assertion>(via)) {
        assertion(draft, &claim, follow);
    }
    for share in held(draft.state.keyed::<Participant>(via)) {
        participant(draft, &share, moved);
    }
}

pub fn assertion(draft: &mut Draft, assertion: &Held<Assertion>, party: impl Fn(Party) -> Party) {
    let before = assertion.body.claim.parties();
    let parties: Vec<Party> = before.iter().copied().map(party).collect();
    if parties == before {
        return;
    }
    // The text of the writes behind it goes along.
    let about = |parties: &[Party]| {
        [assertion.id]
            .into_iter()
            .chain(parties.iter().filter_map(|party| party.id()))
            .unique()
            .collect_vec()
    };
    for write in held(draft.state.referrers::<Source>(assertion.id)) {
        if write.body.provenance == (Provenance::Direct { about: about(&before) }) {
            set(draft, write.id, Assignment::About(about(&parties)));
        }
    }
    set(draft, assertion.id, Assignment::Assertion { parties, cause: Cause::Reassigned });
}

/// Moves a participant. The interaction's words may name them, so those come to depend on them too.
pub fn participant(draft: &mut Draft, share: &Held<Participant>, party: Party) {
    set(draft, share.id, Assignment::Participant(party));
    let interaction = share.body.interaction;
    let summaries =
        draft.state.parts::<Summary>(interaction).into_iter().map(|s| (s.id(), s.about.clone()));
    let writes = draft.state.referrers::<Source>(interaction).into_iter();
    let texts: Vec<_> =
        summaries.chain(writes.map(|s| (s.id(), s.revision.depends_on.clone()))).collect();
    for (id, mut about) in texts {
        about.extend(party.person().filter(|person| !about.contains(person)));
        set(draft, id, Assignment::About(about));
    }
}
