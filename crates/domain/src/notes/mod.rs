//! Storing a note: the user's words as a message, and all that their assistant drew from them.
//!
//! A note is stored whole or refused whole. Each part first looks for what it would add, so sending
//! the same note again adds nothing.
//!
//! `message` stores the words, and `people` works out whom each name stands for, with the help of
//! `clues`. `labels` gives those people their further names. `claims`, `commitments` and `meetings`
//! then store the lists of the note through a `writer`.

mod claims;
mod clues;
pub mod commands;
mod commitments;
mod labels;
mod meetings;
mod message;
mod people;
mod writer;

use self::{
    commands::{Note, NoteResult, NoteWithRoles},
    message::NoteMessage,
    people::People,
    writer::Writer,
};
use crate::{Result, draft::Draft, limits, text::validate};

/// Stores a note, and returns what it did.
pub fn store(draft: &mut Draft, request: &NoteWithRoles) -> Result<NoteResult> {
    let note = &request.note;
    check_lengths(note)?;
    let message = NoteMessage::store(draft, note)?;
    let people = People::find(draft, &message, request)?;
    let mut writer = Writer::new(draft, message, people);
    let places = (0..note.people.len()).collect::<Vec<_>>();
    validate::each("people", &places, |at| claims::birthday(&mut writer, *at, &note.people[*at]))?;
    validate::each("relationships", &note.relationships, |tie| {
        claims::relationship(&mut writer, tie)
    })?;
    validate::each("facts", &note.facts, |fact| claims::fact(&mut writer, fact))?;
    validate::each("commitments", &note.commitments, |owed| {
        commitments::record(&mut writer, owed)
    })?;
    validate::each("interactions", &note.interactions, |event| {
        meetings::record(&mut writer, event)
    })?;
    Ok(writer.finish())
}

/// Checks that no list of the note has too many items.
fn check_lengths(note: &Note) -> Result<()> {
    let check = |field, length| validate::count(field, length, 0, limits::NOTE_ITEMS);
    check("people", note.people.len())?;
    check("facts", note.facts.len())?;
    check("relationships", note.relationships.len())?;
    check("commitments", note.commitments.len())?;
    check("interactions", note.interactions.len())?;
    validate::each("people", &note.people, |person| {
        check("also_called", person.also_called.len())
    })?;
    validate::each("interactions", &note.interactions, |event| check("with", event.with.len()))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    use crate::{
        Outcome, Refusal, command::Command, notes::commands::ClaimOutcome, test_space::TestSpace,
    };

    fn send(space: &mut TestSpace, note: Value) -> Result<NoteResult> {
        let request =
            NoteWithRoles { note: serde_json::from_value(note).unwrap(), roles: Vec::new() };
        match space.decide(Command::Note(Box::new(request)))?.outcome {
            Outcome::Noted(result) => Ok(result),
            other => panic!("a note gave {other:?}"),
        }
    }

    fn home(words: &str, said_at: &str) -> Value {
        let fact = json!({ "about": "Ana", "statement": words, "topic": "home" });
        json!({ "said": words, "said_at": said_at, "facts": [fact] })
    }

    fn outcomes(result: &NoteResult) -> Vec<ClaimOutcome> {
        result.formed.iter().map(|(_, outcome)| *outcome).collect()
    }

    #[test]
    fn the_same_note_again_appends_nothing() {
        let mut space = TestSpace::new();
        space.act_as_agent();
        let first = send(&mut space, home("Ana lives in Lyon", "2025-01-01")).unwrap();
        let position = space.state.position();

        let second = send(&mut space, home("Ana lives in Lyon", "2025-01-01")).unwrap();

        assert_eq!(outcomes(&first), [ClaimOutcome::Created]);
        assert_eq!(outcomes(&second), [ClaimOutcome::Matched]);
        assert_eq!(space.state.position(), position);
    }

    #[test]
    fn a_later_fact_on_the_same_topic_ends_the_earlier_one() {
        let mut space = TestSpace::new();
        space.act_as_agent();
        send(&mut space, home("Ana lives in Lyon", "2025-01-01")).unwrap();

        let moved = send(&mut space, home("Ana lives in Oslo", "2025-06-01")).unwrap();

        assert_eq!(outcomes(&moved), [ClaimOutcome::Created, ClaimOutcome::Ended]);
    }

    #[test]
    fn a_name_that_fits_two_people_refuses_the_note() {
        let mut space = TestSpace::new();
        let candidates = vec![space.person("Ana Ruiz"), space.person("Ana Lind")];

        let sent = send(&mut space, home("Ana lives in Lyon", "2025-01-01"));

        assert_eq!(sent, Err(Refusal::Ambiguous { field: "facts[0].about".into(), candidates }));
    }
}
