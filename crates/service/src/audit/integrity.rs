//! Showing that a log has not been altered: signing checkpoints, verifying it, and exporting it so that
//! it can be verified elsewhere.

use std::path::Path;

use kith_domain::{Id, Position, Scope};
use kith_replay::{
    Checkpoint, Walk, bundle,
    verify::{self, Chain, Verdict, VerifyingKey},
};
use serde::Serialize;

use super::Audit;
use crate::{Answer, Caller, Error, Result, store::PrivateFile};

/// The result of verifying one space's log.
#[derive(Debug, Serialize)]
pub struct SpaceVerdict {
    pub space_id: Id,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Audit {
    /// The key that checks this log's signatures, in hex.
    pub fn public_key(&self) -> String {
        hex::encode(self.verifying_key())
    }

    /// The key that checks this log's signatures.
    pub fn verifying_key(&self) -> VerifyingKey {
        self.store.keys.signing.verifying_key()
    }

    /// Signs the head of the log. An auditor who keeps the checkpoint can later check that the log up to
    /// that position is still the same.
    pub async fn checkpoint(&self, caller: &Caller) -> Result<Answer<Checkpoint>> {
        caller.require(Scope::Audit)?;
        let head = self.store.head(caller.space).await?;
        let body = Checkpoint::sign(&head, &self.store.keys.signing);
        Ok(Answer { position: head.position, body })
    }

    /// Writes a space's whole log to a file, and returns the checkpoint that the file starts with. Every
    /// erasure that has begun is finished first, so that the file holds nothing that is being erased.
    pub async fn export_log(&self, space: Id, path: &Path) -> Result<Checkpoint> {
        let (mut tx, head) = loop {
            self.erasures.clean_up(space).await?;
            let (tx, head) = self.store.begin_read(space).await?;
            // Another erasure may have begun since the cleanup ended.
            if head.hidden.erasures.is_empty() {
                break (tx, head);
            }
        };
        let failed = |cause| Error::File { path: path.to_owned(), cause };
        let checkpoint = Checkpoint::sign(&head, &self.store.keys.signing);
        let mut walk = Walk::new(space);
        let mut file = PrivateFile::create(path).map_err(failed)?;
        bundle::write_header(&mut file.out, checkpoint.clone()).map_err(failed)?;
        while let Some(events) = walk.next(&mut tx).await? {
            for event in events {
                bundle::write_event(&mut file.out, event).map_err(failed)?;
            }
        }
        file.finish().map_err(failed)?;
        Ok(checkpoint)
    }

    /// Makes the check of [`Audit::verify`] for a client, who must have the audit scope.
    pub async fn verdict(&self, caller: &Caller) -> Result<Answer<Verdict>> {
        caller.require(Scope::Audit)?;
        let body = self.verify(caller.space).await?.verdict;
        Ok(Answer { position: Position(body.events), body })
    }

    /// Verifies a space's hash chain and signatures with this installation's own key.
    pub async fn verify(&self, space: Id) -> Result<SpaceVerdict> {
        self.verify_against(space, self.verifying_key(), None).await
    }

    /// Verifies a space's log against a key, and perhaps a checkpoint, that were kept elsewhere.
    pub async fn verify_against(
        &self,
        space: Id,
        key: VerifyingKey,
        checkpoint: Option<Checkpoint>,
    ) -> Result<SpaceVerdict> {
        let (mut tx, head) = self.store.begin_read(space).await?;
        let verdict = verify::space(&mut tx, &head, Chain::new(key, checkpoint)).await?;
        Ok(SpaceVerdict { space_id: space, verdict })
    }
}
