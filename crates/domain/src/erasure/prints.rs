//! Keyed hashes of erased things. Without the key, which is not in the database, they confirm no guess.

use std::fmt;

use crate::{
    Instant, Record, State, normalise,
    record::{Assertion, Claim, Fingerprint, Label, Mention, Readmission, Source, Suppression},
};

#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 32]);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

impl Secret {
    fn print(&self, parts: &[&str]) -> Fingerprint {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        for part in parts {
            hasher.update(&(part.len() as u64).to_be_bytes()).update(part.as_bytes());
        }
        let key_id = blake3::keyed_hash(&self.0, b"id").to_hex()[..16].to_owned();
        Fingerprint { hash: hasher.finalize().to_string(), key_id, normaliser: normalise::VERSION }
    }

    /// An address, number or handle. A name is never suppressed by itself: others share it.
    pub fn address(&self, label: &Label) -> Fingerprint {
        self.print(&["address", label.kind.into(), &label.normalised])
    }

    /// A message, under whatever key and in whichever conversation or account it comes again.
    pub fn message(&self, at: Instant, text: &str) -> Fingerprint {
        self.print(&["message", &at.0.to_string(), text])
    }

    /// An imported message, by what all its copies share.
    pub fn imported(&self, digest: &str) -> Fingerprint {
        self.print(&["imported", digest])
    }

    /// The print of a stored message.
    pub fn source(&self, source: &Source) -> Option<Fingerprint> {
        let message = source.message()?;
        Some(match message.form.imported {
            true => Fingerprint { hash: message.key.clone(), ..self.print(&[]) },
            false => self.message(source.at, &source.text),
        })
    }

    /// One place in one message.
    pub fn mention(&self, mention: &Mention) -> Fingerprint {
        self.print(&["mention", &mention.message, &mention.start.to_string()])
    }

    /// One claim, as drawn from some words of a message.
    pub fn claim(&self, claim: &Assertion, at: Instant, quote: &str) -> Fingerprint {
        self.print(&["claim", &at.0.to_string(), quote, &claim.search])
    }

    /// One kind of claim, however it is worded, as drawn from words that end at a place in a message.
    pub fn drawing(&self, claim: &Assertion, message: &Fingerprint, end: usize) -> Fingerprint {
        let topic = match claim.claim {
            Claim::Relationship { predicate, .. } => predicate.into(),
            _ => claim.claim.kind().into(),
        };
        self.print(&["drawing", &message.hash, topic, &end.to_string()])
    }

    /// Any further quoting of a message from which the owner has removed something.
    pub fn quoting(&self, message: &Fingerprint) -> Fingerprint {
        self.print(&["quoting", &message.hash])
    }

    /// A forgotten person's name. It binds only the messages that were stored before the erasure,
    /// should a newer extractor read them again.
    pub fn stored_name(&self, label: &Label) -> Fingerprint {
        self.print(&["stored name", &label.normalised])
    }

    /// What a claim or a report amounts to, so that it is known again without being kept.
    pub fn gist(&self, parts: &[String]) -> String {
        self.print(&["gist", &parts.join(" ")]).hash
    }

    /// What to remember of a record as it is blanked. Mentions matter only where a person is
    /// erased, because their message may stay.
    pub fn of_blanked(&self, record: &Record, of_person: bool) -> Option<Fingerprint> {
        match record {
            Record::Source(source) => self.source(source),
            Record::Mention(mention) if of_person => Some(self.mention(mention)),
            _ => None,
        }
    }
}

impl State {
    /// The suppressions of a print that no readmission has lifted.
    pub fn suppressions(&self, print: &Fingerprint) -> Vec<crate::Id> {
        let is_lifted = |id| !self.keyed::<Readmission>(Readmission::key(id)).is_empty();
        let all = self.keyed::<Suppression>(print.key()).into_iter();
        all.filter(|found| !(is_lifted(found.id()) | is_lifted(found.erasure)))
            .map(|found| found.id())
            .collect()
    }

    pub fn suppresses(&self, print: &Fingerprint) -> bool {
        !self.suppressions(print).is_empty()
    }
}
