//! Taking a note, and listing the conflicts that notes leave for the owner.

use itertools::Itertools;
use kith_domain::{
    Id, Refusal, Scope,
    command::{Command, Note, NoteWithRoles},
    identity::is_role_phrase,
    limits,
};
use kith_projections::answer::{Noted, Written};

use super::Messages;
use crate::{Answer, Caller, Error, Idempotency, Result, people::lookup};

/// Refuses a note that has a password, a key or a card number anywhere in its text.
fn check_no_secret(note: &Note) -> Result<(), Refusal> {
    limits::check_chars("said", &note.said, limits::NOTE_CHARS)?;
    let refuse = |field: String| {
        Err(Refusal::invalid(
            &field,
            "looks like a password, key or card number; leave that part out",
        ))
    };
    if kith_recall::text::gives_a_credential(&note.said) {
        return refuse("said".into());
    }
    let qualifiers =
        note.relationships.iter().flat_map(|tie| tie.qualifier.iter().chain(&tie.organization));
    let names =
        note.people.iter().flat_map(|person| person.also_called.iter().chain([&person.name]));
    for (list, labels) in
        [("relationships", qualifiers.collect_vec()), ("people", names.collect_vec())]
    {
        if labels.iter().any(|label| {
            label.len() <= 4 * limits::NAME_CHARS && kith_recall::text::gives_a_credential(label)
        }) {
            return refuse(list.into());
        }
    }
    let facts = note.facts.iter().map(|fact| Some(&fact.statement)).collect_vec();
    let commitments = note.commitments.iter().map(|owed| owed.description.as_ref()).collect_vec();
    let interactions = note.interactions.iter().map(|event| event.summary.as_ref()).collect_vec();
    for (list, field, texts) in [
        ("facts", "statement", facts),
        ("commitments", "description", commitments),
        ("interactions", "summary", interactions),
    ] {
        let is_secret = |text: &Option<&String>| {
            text.is_some_and(|text| crate::validation::check_no_secret(text).is_err())
        };
        if let Some(place) = texts.iter().take(limits::NOTE_ITEMS).position(is_secret) {
            return refuse(format!("{list}[{place}].{field}"));
        }
    }
    Ok(())
}

impl Messages {
    /// Stores all of a note or none of it, with an agent's authority whoever sends it.
    pub async fn note(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        mut note: Note,
    ) -> Result<Answer<Noted>> {
        caller.require(Scope::PeopleWrite)?;
        let caller = caller.as_agent().within_matter(None)?;
        check_no_secret(&note)?;
        note.timezone =
            note.timezone.or_else(|| kith_domain::dates::offset_of(note.said_at.as_deref()?));
        let roles = self.roles_in(&caller, &note).await?;
        let command = Command::Note(Box::new(NoteWithRoles { note, roles }));
        match self.writes.write(&caller, idempotency, command).await {
            Ok(Answer { position, body: Written::Noted(body) }) => Ok(Answer { position, body }),
            Ok(_) => Err(Error::Crashed),
            Err(Error::Refused(Refusal::Ambiguous { field, candidates }))
                if caller.require(Scope::PeopleRead).is_ok() =>
            {
                let mut reader = self.store.reader_now(&caller).await?;
                let candidates = lookup::describe(&mut reader, &candidates).await?;
                Err(Error::Ambiguous { field, candidates })
            }
            Err(error) => Err(error),
        }
    }

    /// Each phrase of a note such as "my sister", with the people whom it fits.
    async fn roles_in(&self, caller: &Caller, note: &Note) -> Result<Vec<(String, Vec<Id>)>> {
        let listed = note.people.iter().map(|person| person.name.trim());
        let names = listed.chain(note.parties().into_iter().map(|(_, name)| name));
        let phrases =
            names.filter(|name| name.len() <= 4 * limits::NAME_CHARS && is_role_phrase(name));
        let phrases = phrases.unique().take(limits::NOTE_ITEMS).collect_vec();
        let mut roles = Vec::new();
        if !phrases.is_empty() {
            let mut reader = self.store.reader_now(caller).await?;
            for phrase in phrases {
                roles
                    .push((phrase.to_owned(), lookup::holders_of_role(&mut reader, phrase).await?));
            }
        }
        Ok(roles)
    }
}
