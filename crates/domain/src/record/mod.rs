//! The stored form of every kind of record.
//!
//! These types are a file format. A field may be added with a default; none may be renamed,
//! removed or given a new meaning without a new content version.

mod assertion;
mod erasure;
mod identity;
mod import;
mod interaction;
mod person;
mod promotion;
mod recall;
mod room;
mod source;

pub use assertion::*;
pub use erasure::*;
pub use identity::*;
pub use import::*;
pub use interaction::*;
pub use person::*;
pub use promotion::*;
pub use recall::*;
pub use room::*;
use serde::{Deserialize, Serialize};
pub use source::*;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::Print;
use crate::{Id, Key, event::Content, policy::Policy};

vocabulary! {
    /// A retracted record is kept as history, and was never true.
    pub enum Status { Active, Retracted }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How a kind of record is tied to others.
pub trait Links {
    /// The records without which this revision must not outlive an erasure.
    fn depends_on(&self) -> Vec<Id>;

    /// The record that this one is part of, and is read together with.
    fn parent(&self) -> Option<Id> {
        None
    }

    /// The records that this one would reveal, so that hiding any of them hides it.
    fn reveals(&self) -> Vec<Id> {
        Vec::new()
    }

    /// The exact values by which it can be found.
    fn keys(&self) -> Vec<Key> {
        Vec::new()
    }
}

/// One variant of [`Record`].
pub trait Body: Into<Record> + Clone {
    const KIND: Kind;

    fn of(record: &Record) -> Option<&Self>;
}

macro_rules! records {
    ($($name:ident = $code:literal,)+) => {
        /// The kinds of record. The numbers are stored in envelopes and never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::FromRepr, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[repr(i16)]
        pub enum Kind { $($name = $code,)+ }

        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Record { $($name(Box<$name>),)+ }

        impl Kind {
            pub(crate) fn parse(self, json: &[u8]) -> serde_json::Result<Content<Vec<Id>, Record>> {
                match self { $(Kind::$name => parse::<$name>(json),)+ }
            }
        }

        impl Record {
            pub fn kind(&self) -> Kind {
                match self { $(Record::$name(_) => Kind::$name,)+ }
            }
        }

        impl std::ops::Deref for Record {
            type Target = dyn Links;

            fn deref(&self) -> &Self::Target {
                match self { $(Record::$name(body) => body.as_ref(),)+ }
            }
        }

        $(
            impl From<$name> for Record {
                fn from(body: $name) -> Record {
                    Record::$name(Box::new(body))
                }
            }

            impl Body for $name {
                const KIND: Kind = Kind::$name;

                fn of(record: &Record) -> Option<&Self> {
                    if let Record::$name(body) = record { Some(body) } else { None }
                }
            }
        )+
    };
}

records! {
    Policy = 1,
    Owner = 2,
    Source = 3,
    Person = 4,
    Identifier = 5,
    Organization = 6,
    Assertion = 7,
    Evidence = 8,
    Interaction = 9,
    Participant = 10,
    Summary = 11,
    Origin = 12,
    Mention = 13,
    Redirect = 14,
    Separation = 15,
    Suggestion = 16,
    Operation = 17,
    Suppression = 18,
    Readmission = 19,
    Import = 20,
    Delivery = 21,
    Dossier = 22,
    Pause = 23,
    Rule = 24,
    Promotion = 25,
    RoomPerson = 26,
    RoomFact = 27,
    Withholding = 28,
    Erasure = 100,
    Blanking = 101,
    Receipt = 102,
}

impl Kind {
    /// The database refuses to blank an event of this kind or a higher one.
    pub const FIRST_LASTING: i16 = Kind::Erasure as i16;

    /// What several are called in counts.
    pub fn plural(self) -> String {
        match self {
            Kind::Person => "people".into(),
            Kind::Evidence => "citations".into(),
            Kind::Origin => "conversations_and_accounts".into(),
            Kind::Summary => "summaries".into(),
            Kind::Policy => "policies".into(),
            Kind::RoomPerson => "room_people".into(),
            Kind::Delivery => "message_receipts".into(),
            other => format!("{other}s"),
        }
    }

    /// The key under which all records of a rare kind are listed.
    pub fn key(self) -> Key {
        Key::of(&["kind", self.into()])
    }
}

fn parse<T>(json: &[u8]) -> serde_json::Result<Content<Vec<Id>, Record>>
where
    T: Body + serde::de::DeserializeOwned,
{
    let Content::<_, T> { by, sensitivity, depends_on, record } = serde_json::from_slice(json)?;
    Ok(Content { by, sensitivity, depends_on, record: record.into() })
}
