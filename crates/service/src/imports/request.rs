//! What a caller can ask of an import, and who may ask.

use kith_domain::{
    ActorKind, Id, Refusal, Scope, Sensitivity,
    command::Phase,
    record::{DateOrder, Order},
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{Caller, Result};

/// Which messages to take from the input. By default, those of the last 90 days are taken.
#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    /// The owner's own addresses and numbers, and their name in a chat export. By default, the senders of
    /// the mail that is filed as sent.
    pub me: Vec<String>,
    /// The account to file the messages under. For mail, it is by default the owner's first address.
    pub account: Option<String>,
    /// Only messages from this date or time on are taken.
    pub since: Option<String>,
    /// Only messages from before this date or time are taken.
    pub until: Option<String>,
    /// Takes messages of any age. It cannot be given with `since` or `until`.
    pub all: bool,
    /// Addresses, numbers, `@domains` and folders whose messages are left out.
    pub exclude: Vec<String>,
    /// If there are any, only messages with these addresses, numbers, `@domains` or people are taken. A
    /// person is given by id.
    pub with: Vec<String>,
    /// Takes no more than this many distinct messages, oldest first.
    pub max_records: Option<usize>,
    pub sensitivity: Option<Sensitivity>,
    /// Only counts the messages. The import starts when it is resumed.
    pub preview: bool,
    /// Keeps the words of text messages, which are otherwise dropped.
    pub with_text: bool,
    /// How to read the dates of a chat export that does not show it.
    pub date_order: Option<DateOrder>,
}

impl ImportRequest {
    /// The options with which the inputs of a stored import are read again.
    pub fn for_reading(order: &Order) -> ImportRequest {
        ImportRequest {
            me: order.me.iter().chain(&order.names).cloned().collect(),
            with_text: order.with_text,
            date_order: order.date_order,
            ..ImportRequest::default()
        }
    }

    /// The items of `me` that are addresses or numbers.
    pub(super) fn own_addresses(&self) -> Vec<String> {
        self.me.iter().filter(|item| is_address(item)).cloned().collect()
    }

    /// The other items of `me`, which are names.
    pub(super) fn own_names(&self) -> Vec<String> {
        self.me.iter().filter(|item| !is_address(item)).map(|name| name.trim().into()).collect()
    }
}

/// Whether a text is meant as an address or a number, even if it is not a valid one.
fn is_address(text: &str) -> bool {
    text.contains('@') || !text.contains(char::is_alphabetic)
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewImport)]
pub struct NewUploadImport {
    pub upload_id: Id,
    /// The file's name. An mbox is filed under it, as `Sent.mbox` or `Drafts`.
    pub file_name: Option<String>,
    /// `preview` only counts, and `resume` then starts it. By default it starts at once.
    pub phase: Option<Phase>,
    /// The owner's addresses, and their name in a WhatsApp export; by default the addresses of the mail
    /// that is filed as sent.
    #[serde(default)]
    pub me: Vec<String>,
    pub account: Option<String>,
    /// Inclusive. With no range and without `all`, the last 90 days are taken.
    pub since: Option<String>,
    /// Exclusive.
    pub until: Option<String>,
    #[serde(default)]
    pub all: bool,
    /// Addresses, numbers, `@domains` and folders to leave out.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Takes only messages with these addresses, numbers or people, given by id.
    #[serde(default, alias = "person_ids")]
    pub with: Vec<String>,
    /// Takes only the oldest so many.
    pub max_records: Option<usize>,
    pub sensitivity: Option<Sensitivity>,
    /// Keeps the words of text messages, which are otherwise dropped.
    #[serde(default)]
    pub with_text: bool,
    /// How to read the dates of a WhatsApp export or an address book, if none of them shows it.
    pub date_order: Option<DateOrder>,
}

impl NewUploadImport {
    pub(super) fn into_options(self) -> ImportRequest {
        ImportRequest {
            me: self.me,
            account: self.account,
            since: self.since,
            until: self.until,
            all: self.all,
            exclude: self.exclude,
            with: self.with,
            max_records: self.max_records,
            sensitivity: self.sensitivity,
            preview: self.phase == Some(Phase::Preview),
            with_text: self.with_text,
            date_order: self.date_order,
        }
    }
}

/// Refuses an agent, and anyone who may not both write and read messages.
pub fn check_may_import(caller: &Caller) -> Result<()> {
    caller.require(Scope::PeopleWrite)?;
    caller.require(Scope::SourcesRead)?;
    if caller.actor.kind == ActorKind::Agent {
        return Err(Refusal::owner_required("Authorization").into());
    }
    Ok(())
}
