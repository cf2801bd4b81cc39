//! Keyed hashes of erased things, by which they are recognised and refused if they are sent again.
//!
//! The key is not in the database, so someone who has only the database cannot use a hash to
//! confirm a guess. The strings that are hashed here are part of the stored format.

use std::fmt;

use crate::{
    Id, Instant, Record, Refusal, State, normalise,
    record::{
        Assertion, CardKeys, Claim, Fingerprint, Label, Mention, Readmission, Source, Suppression,
    },
};

/// The secret key of all fingerprints.
#[derive(Clone, Copy)]
pub struct Secret(pub [u8; 32]);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

impl Secret {
    /// Hashes some strings. Each is preceded by its length, so that moving a boundary changes the
    /// hash.
    fn fingerprint(&self, parts: &[&str]) -> Fingerprint {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        for part in parts {
            hasher.update(&(part.len() as u64).to_be_bytes()).update(part.as_bytes());
        }
        let key_id = blake3::keyed_hash(&self.0, b"id").to_hex()[..16].to_owned();
        Fingerprint { hash: hasher.finalize().to_string(), key_id, normaliser: normalise::VERSION }
    }

    /// The fingerprint of an address, number or handle. A name is never suppressed in this way,
    /// because other people share it.
    pub fn address(&self, label: &Label) -> Fingerprint {
        self.fingerprint(&["address", label.kind.into(), &label.normalised])
    }

    /// The fingerprint of a message. It is the same under any key, and in any conversation or
    /// account.
    pub fn message(&self, at: Instant, text: &str) -> Fingerprint {
        self.fingerprint(&["message", &at.0.to_string(), text])
    }

    /// The fingerprint of an imported message, from the digest that all its copies share.
    pub fn imported(&self, digest: &str) -> Fingerprint {
        self.fingerprint(&["imported", digest])
    }

    /// The fingerprint of a stored message, or `None` for the text of a direct write.
    pub fn source(&self, source: &Source) -> Option<Fingerprint> {
        let message = source.message()?;
        Some(match message.form.imported {
            true => Fingerprint { hash: message.key.clone(), ..self.fingerprint(&[]) },
            false => self.message(source.at, &source.text),
        })
    }

    /// The fingerprint of a mention, which is its place in its message.
    pub fn mention(&self, mention: &Mention) -> Fingerprint {
        self.place_in_message(&mention.message, mention.start)
    }

    /// The fingerprint of the mention that starts at an offset in the message with a keyed hash.
    pub fn place_in_message(&self, message: &str, start: usize) -> Fingerprint {
        self.fingerprint(&["mention", message, &start.to_string()])
    }

    /// Returns a keyed hash of one `field` of a card from an address book.
    pub fn card(&self, field: &str, value: &str) -> String {
        self.fingerprint(&["card", field, value]).hash
    }

    /// The fingerprints of one line on any card that has the same id or the same name.
    pub fn card_line(&self, card: &CardKeys, line: &str) -> Vec<Fingerprint> {
        let hashes = card.uid.iter().chain(&card.name);
        hashes.map(|hash| self.fingerprint(&["card line", hash, line])).collect()
    }

    /// The fingerprint of a claim as it was drawn from a `quote` of a message that was sent `at` a
    /// time.
    pub fn claim(&self, claim: &Assertion, at: Instant, quote: &str) -> Fingerprint {
        self.fingerprint(&["claim", &at.0.to_string(), quote, &claim.search])
    }

    /// The fingerprint of drawing a claim of this kind, however it is worded, from the words of a
    /// message that end at the offset `end`.
    pub fn drawing(&self, claim: &Assertion, message: &Fingerprint, end: usize) -> Fingerprint {
        let topic = match claim.claim {
            Claim::Relationship { predicate, .. } => predicate.into(),
            _ => claim.claim.kind().into(),
        };
        self.fingerprint(&["drawing", &message.hash, topic, &end.to_string()])
    }

    /// The fingerprint of quoting a message again after the owner has removed something that was
    /// drawn from it.
    pub fn quoting(&self, message: &Fingerprint) -> Fingerprint {
        self.fingerprint(&["quoting", &message.hash])
    }

    /// The fingerprint of a forgotten person's name. It applies only to messages that were stored
    /// before the erasure, in case a newer extractor reads them again.
    pub fn stored_name(&self, label: &Label) -> Fingerprint {
        self.fingerprint(&["stored name", &label.normalised])
    }

    /// Returns a keyed hash of the `parts` that a claim or a report amounts to, so that it can be
    /// recognised without keeping its words.
    pub fn gist(&self, parts: &[String]) -> String {
        self.fingerprint(&["gist", &parts.join(" ")]).hash
    }

    /// Returns the fingerprint to suppress when a record is blanked, if there is one. A mention
    /// gets one only if the erasure is `of_person`, because its message may then stay.
    pub fn of_blanked(&self, record: &Record, of_person: bool) -> Option<Fingerprint> {
        match record {
            Record::Source(source) => self.source(source),
            Record::Mention(mention) if of_person => Some(self.mention(mention)),
            _ => None,
        }
    }
}

impl State {
    /// Returns the ids of the suppressions of a fingerprint that no readmission has lifted.
    pub fn suppressions(&self, fingerprint: &Fingerprint) -> Vec<Id> {
        let is_lifted = |id| !self.keyed::<Readmission>(Readmission::key(id)).is_empty();
        let all = self.keyed::<Suppression>(fingerprint.key()).into_iter();
        // Both lookups are always made, so that a partial state loads them together.
        all.filter(|suppression| !(is_lifted(suppression.id()) | is_lifted(suppression.erasure)))
            .map(|suppression| suppression.id())
            .collect()
    }

    /// Whether the thing with this fingerprint was erased, and may not be learned again.
    pub fn suppresses(&self, fingerprint: &Fingerprint) -> bool {
        !self.suppressions(fingerprint).is_empty()
    }
}

/// The refusal for a field that holds something which was erased.
pub fn suppressed(field: &str) -> Refusal {
    Refusal::conflict(
        field,
        "suppressed",
        "was erased; the owner can lift that with POST /v1/readmissions",
    )
}
