//! Refusing a note that has a password, a key or a card number in it.

use kith_domain::{Refusal, command::Note, limits};
use kith_recall::text::gives_a_credential;

use crate::validation::check_no_secret;

/// A longer name is not examined, because `decide` will refuse it for its length.
pub const MAX_NAME_BYTES: usize = char::MAX_LEN_UTF8 * limits::NAME_CHARS;

/// Refuses a note whose words are too long, or that has a secret. The refusal names the field.
pub fn check_note_has_no_secret(note: &Note) -> Result<(), Refusal> {
    limits::check_chars("said", &note.said, limits::NOTE_CHARS)?;
    if gives_a_credential(&note.said) {
        return Err(has_secret("said"));
    }
    let ties = note.relationships.iter();
    check_names(
        "relationships",
        ties.flat_map(|tie| tie.qualifier.iter().chain(&tie.organization)),
    )?;
    let people = note.people.iter();
    check_names(
        "people",
        people.flat_map(|person| person.also_called.iter().chain([&person.name])),
    )?;
    let statements = note.facts.iter().map(|fact| Some(fact.statement.as_str()));
    check_statements("facts", "statement", statements)?;
    let descriptions = note.commitments.iter().map(|commitment| commitment.description.as_deref());
    check_statements("commitments", "description", descriptions)?;
    let summaries = note.interactions.iter().map(|interaction| interaction.summary.as_deref());
    check_statements("interactions", "summary", summaries)
}

fn check_names<'a>(list: &str, mut names: impl Iterator<Item = &'a String>) -> Result<(), Refusal> {
    if names.any(|name| name.len() <= MAX_NAME_BYTES && gives_a_credential(name)) {
        return Err(has_secret(list));
    }
    Ok(())
}

/// Checks one field of each item of a list. The refusal names the item, as in `facts[2].statement`.
fn check_statements<'a>(
    list: &str,
    field: &str,
    texts: impl Iterator<Item = Option<&'a str>>,
) -> Result<(), Refusal> {
    let is_secret = |text: Option<&str>| text.is_some_and(|text| check_no_secret(text).is_err());
    match texts.take(limits::NOTE_ITEMS).position(is_secret) {
        Some(index) => Err(has_secret(&format!("{list}[{index}].{field}"))),
        None => Ok(()),
    }
}

fn has_secret(field: &str) -> Refusal {
    Refusal::invalid(field, "looks like a password, key or card number; leave that part out")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_refusal_names_the_field_that_has_the_secret() {
        let secret = "My password is hunter2!x9";
        let fact = |statement| json!({ "about": "me", "statement": statement });
        for (note, field) in [
            (json!({ "said": "I like tea", "facts": [fact("Likes tea")] }), None),
            (json!({ "said": secret }), Some("said")),
            (json!({ "said": "Hello", "people": [{ "name": secret }] }), Some("people")),
            (
                json!({ "said": "Hello", "facts": [fact("Likes tea"), fact(secret)] }),
                Some("facts[1].statement"),
            ),
        ] {
            let refusal = check_note_has_no_secret(&serde_json::from_value(note).unwrap()).err();
            assert_eq!(format!("{refusal:?}"), format!("{:?}", field.map(has_secret)));
        }
    }
}
