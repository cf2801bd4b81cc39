//! Checkpoints: signed statements of where a space's log stood at one moment.
//!
//! The hash chain exposes an edited event, but not a log that was cut short, or rewritten with all
//! of its hashes. A checkpoint that is kept outside the database exposes both, because the log must
//! still have the checkpoint's hash at the checkpoint's position.

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use kith_domain::{Id, Position};
use kith_log::{Hash, Head};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::signature::is_signed;

// The position and hash of the head of a log, signed with the key of the Kith that holds it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    pub space: Id,
    pub epoch: i64,
    pub position: Position,
    #[serde(with = "hex")]
    #[schema(value_type = String)]
    pub hash: Hash,
    pub signed_at: String,
    /// Ed25519, in hex.
    pub signature: String,
}

impl Checkpoint {
    /// Signs the head of a log.
    pub fn sign(head: &Head, key: &SigningKey) -> Checkpoint {
        let Head { space, epoch, position, hash, now, .. } = *head;
        let unsigned = Checkpoint {
            space,
            epoch,
            position,
            hash,
            signed_at: now.to_string(),
            signature: String::new(),
        };
        Checkpoint { signature: hex::encode(key.sign(&unsigned.message()).to_bytes()), ..unsigned }
    }

    /// Whether the signature is this key's, and no field has been changed since it was made.
    pub fn is_signed_by(&self, key: &VerifyingKey) -> bool {
        is_signed(key, &self.message(), &self.signature)
    }

    /// The bytes that are signed. Checkpoints are kept for years, so this format must never change.
    fn message(&self) -> Vec<u8> {
        let Checkpoint { space, epoch, position, hash, signed_at, .. } = self;
        format!("kith checkpoint 1 {space} {epoch} {position} {} {signed_at}", hex::encode(hash))
            .into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Log, signing_key};

    fn checkpoint() -> Checkpoint {
        Checkpoint::sign(&Log::of_people(&["Maya"]).head(), &signing_key())
    }

    #[track_caller]
    fn check(checkpoint: Checkpoint, is_genuine: bool) {
        assert_eq!(checkpoint.is_signed_by(&signing_key().verifying_key()), is_genuine);
    }

    #[test]
    fn the_signature_covers_every_field() {
        check(checkpoint(), true);
        check(Checkpoint { space: Id::MAX, ..checkpoint() }, false);
        check(Checkpoint { epoch: 2, ..checkpoint() }, false);
        check(Checkpoint { position: Position(2), ..checkpoint() }, false);
        check(Checkpoint { hash: [0; 32], ..checkpoint() }, false);
        check(Checkpoint { signed_at: "2020-01-01T00:00:00Z".into(), ..checkpoint() }, false);
    }

    #[test]
    fn a_checkpoint_signed_with_another_key_is_refused() {
        let other_key = SigningKey::from_bytes(&[8; 32]);
        check(Checkpoint::sign(&Log::of_people(&["Maya"]).head(), &other_key), false);
    }
}
