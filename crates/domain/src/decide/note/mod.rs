//! Storing a note, all or nothing: its words as a message, and what was drawn from them.
//!
//! Each part first looks for what it would add, so the same note again adds nothing.

mod claims;
mod clues;
mod commitments;
mod interactions;
mod people;
mod said;
mod writer;

use self::{people::People, said::Said, writer::Writer};
use super::{draft::Draft, text};
use crate::{
    Result,
    command::{Note, NoteResult, NoteWithRoles},
    limits,
};

pub fn store(
    draft: &mut Draft,
    NoteWithRoles { note, roles }: &NoteWithRoles,
) -> Result<NoteResult> {
    check_lengths(note)?;
    let said = Said::store(draft, note)?;
    let people = People::find(draft, &said, note, roles)?;
    let mut writer = Writer::new(draft, said, people);
    let places = (0..note.people.len()).collect::<Vec<_>>();
    text::each("people", &places, |at| claims::birthday(&mut writer, *at, &note.people[*at]))?;
    text::each("relationships", &note.relationships, |tie| claims::relationship(&mut writer, tie))?;
    text::each("facts", &note.facts, |fact| claims::fact(&mut writer, fact))?;
    text::each("commitments", &note.commitments, |owed| commitments::record(&mut writer, owed))?;
    text::each("interactions", &note.interactions, |event| {
        interactions::record(&mut writer, event)
    })?;
    Ok(writer.finish())
}

fn check_lengths(note: &Note) -> Result<()> {
    let check = |field, length| text::count(field, length, 0, limits::NOTE_ITEMS);
    check("people", note.people.len())?;
    check("facts", note.facts.len())?;
    check("relationships", note.relationships.len())?;
    check("commitments", note.commitments.len())?;
    check("interactions", note.interactions.len())?;
    text::each("people", &note.people, |person| check("also_called", person.also_called.len()))?;
    text::each("interactions", &note.interactions, |event| check("with", event.with.len()))?;
    Ok(())
}
