//! The arguments of each tool, and how they are parsed.
//!
//! A tool's schema is derived from its type here, so the `///` comments on these types are what a
//! model reads.

use kith_domain::{
    Id, Refusal,
    command::{NewDossier, NewDossierClaim},
    limits,
    record::Category,
    vocabulary,
};
use kith_service::HitKind;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use utoipa::ToSchema;

/// The size of a page if the call gives no `limit`.
const DEFAULT_ITEMS: usize = 20;
/// The most characters of an argument's name that an error repeats.
const MAX_PATH_CHARS: usize = 100;

/// Removes every `null` and blank string, at any depth, because models send those for an argument
/// that they mean to leave out.
fn drop_blanks(value: &mut Value) {
    let is_blank = |value: &Value| {
        value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
    };
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !is_blank(field));
            fields.values_mut().for_each(drop_blanks);
        }
        Value::Array(items) => {
            items.retain(|item| !is_blank(item));
            items.iter_mut().for_each(drop_blanks);
        }
        _ => {}
    }
}

/// Parses a tool's arguments. An error names the argument at fault, and never repeats its value.
pub fn parse<T: DeserializeOwned>(mut arguments: Value) -> Result<T, Refusal> {
    drop_blanks(&mut arguments);
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let path: String =
            error.path().to_string().trim_start_matches('.').chars().take(MAX_PATH_CHARS).collect();
        let message = error.inner().to_string();
        match message.strip_prefix("missing field ") {
            Some(name) if path.is_empty() => Refusal::required(name.trim_matches('`')),
            Some(name) => Refusal::required(name.trim_matches('`')).within(&path),
            None if message.starts_with("unknown field") => {
                Refusal::invalid(&path, "is not an argument of this tool")
            }
            None => Refusal::invalid(
                &path,
                "is not of the type or among the values that the tool's schema gives",
            ),
        }
    })
}

/// Checks the `limit` argument, or gives the default if there is none.
pub fn page_limit(given: Option<usize>) -> Result<usize, Refusal> {
    let limit =
        Some(given.unwrap_or(DEFAULT_ITEMS)).filter(|limit| (1..=limits::PAGE_MAX).contains(limit));
    limit.ok_or(Refusal::invalid("limit", format!("must be from 1 to {}", limits::PAGE_MAX)))
}

/// What was true then: YYYY-MM-DD, or an RFC 3339 time. Leave it out for now.
#[derive(Deserialize, ToSchema)]
pub struct AsOf(pub String);

/// Only to audit the past: hides all that was stored later. A date means its start in UTC, except that
/// today's means now. Leave it out otherwise.
#[derive(Deserialize, ToSchema)]
pub struct KnownAt(pub String);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleSearch {
    /// A name or its start, an address, or a role such as "my sister".
    #[schema(max_length = 320)]
    pub text: Option<String>,
    /// Only those who work at, or are otherwise tied to, this organization.
    #[schema(max_length = 320)]
    pub organization: Option<String>,
    /// With `organization`: also those who have left it.
    pub include_past: Option<bool>,
    /// What they are to the user, such as "sister", "friend" or "colleague".
    #[schema(max_length = 320)]
    pub relationship: Option<String>,
    pub as_of: Option<AsOf>,
    #[schema(minimum = 1, maximum = 100, default = 20)]
    pub limit: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleContext {
    /// The task or question, in the user's words. It may be left out if `person_ids` is given.
    #[serde(default)]
    #[schema(max_length = 8000)]
    pub text: String,
    /// People to include, or the one meant by an ambiguous name.
    #[serde(default)]
    #[schema(max_items = 3)]
    pub person_ids: Vec<Id>,
    /// In an organization's memory: the case or project at hand. Its memories are found only by its name.
    #[schema(max_length = 200)]
    pub matter: Option<String>,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    #[schema(minimum = 1, maximum = 200, default = 20)]
    pub max_items: Option<usize>,
    #[schema(minimum = 100, maximum = 20000, default = 2000)]
    pub max_tokens: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleHistory {
    pub person_id: Id,
    /// From this date or time on.
    pub since: Option<String>,
    /// Before this date or time.
    pub until: Option<String>,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    #[schema(minimum = 1, maximum = 100, default = 20)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before, with the other arguments unchanged.
    pub cursor: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleAgenda {
    /// How many days after today to look for birthdays and due dates. With 366, every birthday is listed.
    #[schema(minimum = 0, maximum = 366, default = 14)]
    pub days: Option<usize>,
    /// After how many days without an interaction contact has lapsed.
    #[schema(minimum = 1, maximum = 36500, default = 90)]
    pub lapsed_days: Option<usize>,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleIntroductions {
    /// The name or id of a person or an organization.
    #[schema(max_length = 320)]
    pub to: String,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    #[schema(minimum = 1, maximum = 100, default = 5)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before, with the other arguments unchanged.
    pub cursor: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemorySearch {
    /// Words or a question, with no operators.
    #[schema(max_length = 8000)]
    pub text: String,
    /// Find only what is by, to or about one of these people.
    #[serde(default)]
    #[schema(max_items = 20)]
    pub person_ids: Vec<Id>,
    #[serde(default)]
    pub kinds: Vec<HitKind>,
    /// From this date or time on.
    pub since: Option<String>,
    /// Before this date or time.
    pub until: Option<String>,
    /// In an organization's memory: the case or project at hand.
    #[schema(max_length = 200)]
    pub matter: Option<String>,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    #[schema(minimum = 1, maximum = 100, default = 20)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before, with the other arguments unchanged.
    pub cursor: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryRecall {
    /// A few words.
    #[schema(max_length = 320)]
    pub text: Option<String>,
    pub category: Option<Category>,
    /// Only commitments in this state. `cancelled` lists those that were called off or broken.
    pub state: Option<kith_domain::record::CommitmentState>,
    /// In an organization's memory: the case or project at hand.
    #[schema(max_length = 200)]
    pub matter: Option<String>,
    pub as_of: Option<AsOf>,
    pub known_at: Option<KnownAt>,
    #[schema(minimum = 1, maximum = 100, default = 20)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before, with the other arguments unchanged.
    pub cursor: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryRemember {
    /// One sentence that stands alone.
    #[schema(max_length = 4000)]
    pub statement: String,
    pub category: Option<Category>,
    /// In an organization's memory: the case or project at hand.
    #[schema(max_length = 200)]
    pub matter: Option<String>,
    /// Whom it is about. With none, it is about the user.
    #[serde(default)]
    #[schema(max_items = 11)]
    pub person_ids: Vec<Id>,
    #[schema(minimum = 0, maximum = 1)]
    pub confidence: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemoryUpdate {
    pub assertion_id: Id,
    #[schema(minimum = 1)]
    pub expected_revision: u32,
    /// One sentence that stands alone.
    #[schema(max_length = 4000)]
    pub statement: String,
}

vocabulary! {
    /// `get` by default, or `replace` if there is a text.
    pub enum DossierAction { Get, Replace, Delete, Pause, Resume }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PeopleDossier {
    pub person_id: Id,
    pub action: Option<DossierAction>,
    /// For `replace`: the revision that `get` gave.
    pub expected_revision: Option<u32>,
    /// For `replace`: the whole new dossier, of at most 70 words.
    #[schema(max_length = 1400)]
    pub text: Option<String>,
    /// For `replace`: why.
    #[schema(max_length = 4000)]
    pub reason: Option<String>,
    /// For `replace`: each thing that the text says, with exact words from the evidence of a memory about them.
    #[schema(max_items = 10)]
    pub claims: Option<Vec<NewDossierClaim>>,
    /// How you checked the evidence yourself, in three words or more, if the review could not.
    #[schema(max_length = 4000)]
    pub manual_verification: Option<String>,
}

impl PeopleDossier {
    /// The new dossier for the action `replace`, which requires the arguments that are optional for
    /// other actions.
    pub fn replacement(self) -> Result<NewDossier, Refusal> {
        let missing = |name| {
            Refusal::invalid(
                name,
                "is missing; `replace` needs expected_revision, text, reason and claims",
            )
        };
        Ok(NewDossier {
            expected_revision: self
                .expected_revision
                .ok_or_else(|| missing("expected_revision"))?,
            text: self.text.ok_or_else(|| missing("text"))?,
            reason: self.reason.ok_or_else(|| missing("reason"))?,
            claims: self.claims.ok_or_else(|| missing("claims"))?,
            manual_verification: self.manual_verification,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(arguments: Value, field_at_fault: Option<&str>) {
        let refusal = parse::<MemorySearch>(arguments).err();
        assert_eq!(refusal.as_ref().map(Refusal::field), field_at_fault);
    }

    #[test]
    fn a_blank_argument_counts_as_left_out() {
        check(json!({ "text": "boat", "limit": "", "person_ids": [null] }), None);
        check(json!({ "text": " " }), Some("text"));
    }

    #[test]
    fn an_error_names_the_argument_at_fault() {
        check(json!({ "text": "boat", "limit": "many" }), Some("limit"));
        check(json!({ "text": "boat", "colour": "red" }), Some("colour"));
    }
}
