//! The fold: from one revision to the rows that it opens. It is pure and cannot fail.

use kith_domain::{
    ContentError, Id, Instant, Position, Record, Revision, Sensitivity,
    erasure::word_keys,
    matter_key,
    record::{Assertion, Claim, Participant, Party, Standing, Status},
};
use kith_log::Event;
use kith_recall::document::{Document, Link};

use crate::{
    index,
    schema::{
        Cell::{self, Big, Bool, Bytes, Small, Text},
        Table,
    },
};

/// Stands for a missing enum value in a `smallint` column.
const NONE: i16 = -1;

/// Rows for each table, in the order of [`Table::ALL`].
#[derive(Debug)]
pub struct Rows(Vec<Vec<Vec<Cell>>>);

impl Default for Rows {
    fn default() -> Rows {
        Rows(vec![Vec::new(); Table::ALL.len()])
    }
}

impl Rows {
    /// Folds events that are grouped by record, with all of each record's revisions in order.
    pub fn of_records(events: &[Event]) -> Result<Rows, ContentError> {
        let revisions = events.iter().map(Event::revision).collect::<Result<Vec<_>, _>>()?;
        let pairs: Vec<_> = events.iter().zip(revisions.iter().map(Option::as_ref)).collect();
        let mut rows = Rows::default();
        rows.add_runs(&pairs);
        Ok(rows)
    }

    /// Folds runs of consecutive revisions of a record. Each closes the one before it, even if
    /// it is blanked, and is as sensitive as the most sensitive one after it.
    pub(crate) fn add_runs(&mut self, events: &[(&Event, Option<&Revision>)]) {
        let record = |event: &Event| (event.envelope.space, event.envelope.record);
        for run in events.chunk_by(|a, b| record(a.0) == record(b.0)) {
            let mut until = Position::END;
            let mut level = Sensitivity::Public;
            for (event, revision) in run.iter().rev() {
                if let Some(revision) = revision {
                    level = level.max(revision.sensitivity);
                    self.open(event, revision, until, level);
                }
                until = event.envelope.position;
            }
        }
    }

    pub fn of(&self, table: Table) -> &[Vec<Cell>] {
        &self.0[table as usize]
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    fn open(&mut self, event: &Event, revision: &Revision, until: Position, level: Sensitivity) {
        let mut add = |table: Table, cells: Vec<Cell>| {
            debug_assert!(table.may_hold(revision.kind()), "cleanup would miss a row of {table:?}");
            let mut row = Vec::with_capacity(5 + cells.len());
            row.extend([id(event.envelope.space), id(revision.id), Big(revision.position.0)]);
            row.extend([Big(until.0), Small(level as i16)]);
            row.extend(cells);
            self.0[table as usize].push(row);
        };
        let kind = Small(revision.kind() as i16);
        let content = event.content.as_ref().map(|content| content.bytes.clone());
        let record = vec![
            kind.clone(),
            Small(event.envelope.version),
            Big(revision.number.into()),
            Big(revision.recorded_at.0),
            id(revision.family()),
            Bytes(content.unwrap_or_default()),
        ];
        add(Table::Record, record);
        for target in &revision.depends_on {
            add(Table::Dependency, vec![kind.clone(), Small(1), id(*target)]);
        }
        if let Some(keys) = word_keys::of_record(event.envelope.space, &revision.record) {
            add(Table::Word, vec![kind, Text(keys.join(" "))]);
        }
        for key in revision.record.keys() {
            add(Table::Lookup, vec![Cell::Uuid(key.0)]);
        }
        let mut terms = (revision.id, &[][..]);
        match &revision.record {
            Record::Person(person) if person.standing != Standing::Dismissed => {
                let standing = Small(person.standing as i16);
                add(
                    Table::Person,
                    vec![standing, Bool(person.pinned), Text(person.sort_key.clone())],
                );
                terms.1 = &person.terms;
            }
            Record::Identifier(identifier) if identifier.status == Status::Active => {
                terms = (identifier.person, &identifier.terms);
            }
            Record::Redirect(redirect) if redirect.active => {
                add(Table::Redirect, vec![id(redirect.from), id(redirect.to)])
            }
            Record::Organization(organization) => terms.1 = &organization.terms,
            Record::Assertion(assertion) => claims(assertion).for_each(|c| add(Table::Claim, c)),
            Record::Participant(share) => {
                history(share).into_iter().for_each(|h| add(Table::History, h))
            }
            _ => {}
        }
        for term in terms.1 {
            add(Table::Term, vec![id(terms.0), Text(term.clone())]);
        }
        if let Some(document) = Document::of(&revision.record, &[]) {
            add(Table::Document, index::document_cells(document));
        }
        for link in Link::all_of(revision) {
            add(Table::Link, index::link_cells(&link));
        }
    }
}

fn id(id: Id) -> Cell {
    Cell::Uuid(id.0)
}

/// How a party is written in the `claim` table.
pub fn party_id(party: Party) -> Id {
    party.id().unwrap_or(if party == Party::Owner { Id::NIL } else { Id::MAX })
}

fn claims(assertion: &Assertion) -> impl Iterator<Item = Vec<Cell>> {
    let (topic, due) = match &assertion.claim {
        Claim::Fact { category, .. } => (*category as i16, None),
        Claim::Relationship { predicate, .. } => (*predicate as i16, None),
        Claim::Commitment { due, .. } => (NONE, due.as_ref().map(|due| due.from)),
    };
    let (starts, ends) = assertion.period.outer();
    let mut parties = assertion.claim.parties();
    parties.extend(assertion.about.iter().copied().map(Party::Person));
    (0..parties.len()).map(move |place| {
        vec![
            Small(assertion.claim.kind() as i16),
            Small(topic),
            Small(place as i16),
            id(party_id(parties[place])),
            id(party_id(parties[parties.len() - 1 - place])),
            Bool(assertion.status == Status::Active),
            Big(starts.0),
            Big(ends.0),
            Big(due.unwrap_or(Instant::MAX).0),
            Cell::Uuid(matter_key(assertion.making.sharing.matter.as_deref()).0),
            Text(assertion.search.clone()),
        ]
    })
}

fn history(share: &Participant) -> Option<Vec<Cell>> {
    Some(vec![
        Small(share.role as i16),
        Small(share.kind as i16),
        Small(share.channel.map_or(NONE, |channel| channel as i16)),
        Bool(share.status == Status::Active),
        id(share.party.person().filter(|_| share.listed)?),
        id(share.interaction),
        // Undated interactions sort after every dated one.
        Big(share.occurred.unwrap_or(Instant::MIN).0),
    ])
}
