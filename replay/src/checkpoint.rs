//! A signed head. Kept elsewhere, it exposes a log that was cut short or rewritten whole,
//! which a chain cannot do by itself.

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use kith_domain::{Id, Position};
use kith_log::{Hash, Head};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::verify::is_signed;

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

    pub fn is_signed_by(&self, key: &VerifyingKey) -> bool {
        is_signed(key, &self.message(), &self.signature)
    }

    fn message(&self) -> Vec<u8> {
        let Checkpoint { space, epoch, position, hash, signed_at, .. } = self;
        format!("kith checkpoint 1 {space} {epoch} {position} {} {signed_at}", hex::encode(hash))
            .into_bytes()
    }
}

/// Reads a public key as `kith key show` prints it.
pub fn public_key(text: &str) -> Option<VerifyingKey> {
    hex::decode(text.trim()).ok()?[..].try_into().ok()
}
