//! Message in, grounded findings out. Three extractors make [`Proposals`], and one gate checks
//! them all. Nothing here knows who is in the directory.

pub mod dates;
pub mod dossier;
mod english;
mod gate;
mod idioms;
mod instructions;
mod lexicon;
pub mod model;
mod pasted;
mod proposal;
mod reading;
mod screen;
mod secrets;
pub mod task;
mod token;

use std::ops::Range;

pub use instructions::reads_like_an_instruction;
use kith_domain::{
    Instant,
    command::Findings,
    record::{Author, Channel, Passage, PassageKind},
};
pub use proposal::*;
use reading::Reading;
pub use secrets::holds_a_secret;

/// The built-in extractor's name and version. Raise it whenever it would form something else.
pub const BUILT_IN: &str = "builtin@2";
pub const CALLER: &str = "caller";

/// A message, with what is needed to read it.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub text: &'a str,
    pub author: Author,
    pub channel: Option<Channel>,
    pub at: Instant,
    pub timezone: Option<&'a str>,
    /// For mail. Only the author's own words are read.
    pub passages: &'a [Passage],
}

impl Message<'_> {
    fn is_mail(&self) -> bool {
        self.channel == Some(Channel::Email)
    }

    /// Whether "you" is a person. The owner's words in a conversation are to their assistant.
    fn has_addressee(&self) -> bool {
        self.is_mail() || self.author == Author::Other
    }

    fn own_words(&self) -> Vec<Range<usize>> {
        let own = self.passages.iter().filter(|passage| passage.kind == PassageKind::Own);
        match self.channel {
            Some(Channel::Email | Channel::Sms) => own.map(|own| own.start..own.end).collect(),
            _ => std::iter::once(0..self.text.len()).collect(),
        }
    }

    /// What the built-in extractor finds.
    pub fn extract(&self) -> Findings {
        if self.author == Author::Assistant {
            return Findings::default();
        }
        let reading = Reading::of(self);
        let (proposals, remarks) = english::propose(&reading);
        gate::check(&reading, &proposals, &remarks, BUILT_IN)
    }

    /// What stands of another extractor's proposals.
    pub fn check(&self, proposals: &Proposals, extractor: &str) -> Findings {
        gate::check(&Reading::of(self), proposals, &[], extractor)
    }
}
