//! Receiving an uploaded file.

use std::{fs, io, os::unix::fs::DirBuilderExt, time::Duration};

use futures_util::{Stream, StreamExt};
use kith_domain::{Id, Refusal, limits};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use utoipa::ToSchema;

use super::Imports;
use crate::{Answer, Caller, Error, Result, store::key_was_reused};

#[derive(Debug, Serialize, ToSchema)]
pub struct Upload {
    /// The `upload_id` of an import.
    pub id: Id,
    pub bytes: u64,
}

impl Imports {
    /// Stores a stream. Its id follows from the idempotency key, so a retry gives the same one.
    pub async fn upload<B: AsRef<[u8]>, E>(
        &self,
        caller: &Caller,
        key: &str,
        mut body: impl Stream<Item = Result<B, E>> + Unpin,
    ) -> Result<Answer<Upload>> {
        caller.may_import()?;
        let head = self.store.head(caller.space).await?;
        if head.hidden.everything {
            return Err(Refusal::not_found("space").into());
        }
        let seed = self.store.keys.hash("upload", &[caller.actor.id.0.as_bytes(), key.as_bytes()]);
        let id = Id(uuid::Builder::from_random_bytes(seed.as_chunks().0[0]).into_uuid());
        let path = self.store.uploads.path(caller.space, id);
        let folder = self.store.uploads.folder_of(caller.space);
        if !self.store.uploads.make_room(caller.space, id) {
            let advice = "too many uploads are waiting; finish or undo their imports";
            return Err(Refusal::conflict("body", "too_many_uploads", advice).into());
        }
        let failed = |cause: io::Error| Error::File { path: folder.clone(), cause };
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(failed)?;
        let (file, temporary) =
            tempfile::NamedTempFile::new_in(&folder).map_err(failed)?.into_parts();
        let mut file = tokio::fs::File::from_std(file);
        let mut hasher = blake3::Hasher::new();
        let patience = Duration::from_secs(limits::BODY_SECONDS as u64);
        let cut = || Refusal::invalid("body", "did not arrive whole");
        while let Some(chunk) =
            tokio::time::timeout(patience, body.next()).await.map_err(|_| cut())?
        {
            let chunk = chunk.map_err(|_| cut())?;
            if hasher.update(chunk.as_ref()).count() >> 20 >= limits::UPLOAD_MEBIBYTES as u64 {
                return Err(Refusal::invalid(
                    "body",
                    format!("must be under {} MiB", limits::UPLOAD_MEBIBYTES),
                )
                .into());
            }
            file.write_all(chunk.as_ref()).await.map_err(failed)?;
        }
        file.flush().await.and(file.sync_all().await).map_err(failed)?;
        let hash = hasher.finalize();
        let bytes = hasher.count();
        let keeping = tokio::task::spawn_blocking(move || match fs::File::open(&path) {
            Ok(earlier) => Ok(blake3::Hasher::new().update_reader(earlier)?.finalize() == hash),
            Err(_) => Ok(temporary.persist(&path).map(|()| true)?),
        });
        if !keeping.await.map_err(|_| Error::Crashed)?.map_err(failed)? {
            return Err(key_was_reused().into());
        }
        Ok(Answer { position: head.position, body: Upload { id, bytes } })
    }
}
