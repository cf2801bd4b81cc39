//! The hash by which a message is recognised when it is imported again.
//!
//! The log keeps a keyed hash of each digest, to skip duplicates and to keep an erased message from
//! coming back. Everything that goes into a digest is therefore a stored format. If a reader
//! returned other bytes for the same message, the next import would store that message a second
//! time, even after its erasure.
//!
//! | Kind | Hashed parts, in order |
//! |---|---|
//! | Mail | The date (without one, the Message-ID or the time of arrival), the sender's address, the To and Cc addresses, the subject, the body as text, and each attachment's name and content |
//! | SMS | The word `sms`, the timestamp, the mailbox number, the addresses, and the body or the MMS id |
//! | Meeting | The word `meeting`, the UID, and the planned start. `calendar/identity.rs` has the details |
//! | Chat | The conversation's name, the message's key, author and time, and the body |
//! | Contact card | See `contacts/card_digest.rs` |
//! | WhatsApp | See `whatsapp/identity.rs` |
//!
//! A mail's subject and body are hashed after their character set is decoded and their HTML is
//! turned into text, so those two steps are part of the format too. So is the stored text that
//! `arrival` writes, because an erasure also remembers a hash of a message's time and text.

/// Hashes the parts of a message. It ignores ASCII white space, control bytes below the space, and
/// `>`, because mail programs rewrap lines and add quote marks in transit.
#[derive(Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    /// Adds one part. A zero byte ends it, so that "ab", "c" and "a", "bc" hash differently.
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Digest {
        let mut kept = part.as_ref().to_vec();
        kept.retain(|byte| *byte > b' ' && *byte != b'>');
        self.0.update(&kept).update(b"\0");
        self
    }

    /// The hash as 64 hexadecimal digits.
    pub fn finish(&self) -> String {
        self.0.finalize().to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest_of(parts: &[&str]) -> String {
        parts.iter().fold(&mut Digest::default(), |digest, part| digest.add(part)).finish()
    }

    #[test]
    fn a_digest_ignores_spacing_and_quote_marks_but_not_the_bounds_of_parts() {
        assert_eq!(digest_of(&["From here on"]), digest_of(&[">From here\r\n on"]));
        assert_ne!(digest_of(&["ab", "c"]), digest_of(&["a", "bc"]));
    }
}
