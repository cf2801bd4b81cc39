//! Receiving an uploaded file, which an import can then name by its id.

use std::{fs, io, os::unix::fs::DirBuilderExt, path::Path, time::Duration};

use futures_util::{Stream, StreamExt};
use kith_domain::{Id, Refusal, limits};
use serde::Serialize;
use tempfile::{NamedTempFile, TempPath};
use tokio::{io::AsyncWriteExt, time::timeout};
use utoipa::ToSchema;

use super::{Imports, request::check_may_import};
use crate::{
    Answer, Caller, Error, Result,
    store::{key_was_reused, on_thread},
};

/// An upload is given up if no part of it arrives for this long.
const CHUNK_TIMEOUT: Duration = Duration::from_secs(limits::BODY_SECONDS as u64);
const MAX_BYTES: u64 = limits::UPLOAD_MEBIBYTES as u64 * 1024 * 1024;

#[derive(Debug, Serialize, ToSchema)]
pub struct Upload {
    /// The `upload_id` of an import.
    pub id: Id,
    pub bytes: u64,
}

impl Imports {
    /// Stores a stream as an upload. Its id is derived from the idempotency key, so a retry gives the
    /// same id. The same key with other bytes is refused.
    pub async fn upload<B: AsRef<[u8]>, E>(
        &self,
        caller: &Caller,
        key: &str,
        body: impl Stream<Item = Result<B, E>> + Unpin,
    ) -> Result<Answer<Upload>> {
        check_may_import(caller)?;
        let head = self.store.head(caller.space).await?;
        if head.hidden.everything {
            return Err(Refusal::not_found("space").into());
        }
        let seed = self.store.keys.hash("upload", &[caller.actor.id.0.as_bytes(), key.as_bytes()]);
        let id = Id(uuid::Builder::from_random_bytes(seed.as_chunks().0[0]).into_uuid());
        if !self.store.uploads.make_room(caller.space, id) {
            let advice = "too many uploads are waiting; finish or undo their imports";
            return Err(Refusal::conflict("body", "too_many_uploads", advice).into());
        }
        let folder = self.store.uploads.folder_of(caller.space);
        let received = ReceivedFile::receive(&folder, body).await?;
        let bytes = received.bytes;
        let path = self.store.uploads.path(caller.space, id);
        let is_stored = on_thread(move || received.store_at(&path)).await?;
        if !is_stored.map_err(|cause| Error::File { path: folder, cause })? {
            return Err(key_was_reused().into());
        }
        Ok(Answer { position: head.position, body: Upload { id, bytes } })
    }
}

/// A whole upload in a temporary file, which is deleted unless it is stored.
struct ReceivedFile {
    path: TempPath,
    hash: blake3::Hash,
    bytes: u64,
}

impl ReceivedFile {
    /// Writes a stream to a temporary file in `folder`, and flushes it to disk.
    async fn receive<B: AsRef<[u8]>, E>(
        folder: &Path,
        mut body: impl Stream<Item = Result<B, E>> + Unpin,
    ) -> Result<ReceivedFile> {
        let failed = |cause: io::Error| Error::File { path: folder.to_owned(), cause };
        let incomplete = || Refusal::invalid("body", "did not arrive whole");
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed)?;
        let (file, path) = NamedTempFile::new_in(folder).map_err(failed)?.into_parts();
        let mut file = tokio::fs::File::from_std(file);
        let mut hasher = blake3::Hasher::new();
        while let Some(chunk) =
            timeout(CHUNK_TIMEOUT, body.next()).await.map_err(|_| incomplete())?
        {
            let chunk = chunk.map_err(|_| incomplete())?;
            hasher.update(chunk.as_ref());
            if hasher.count() >= MAX_BYTES {
                let problem = format!("must be under {} MiB", limits::UPLOAD_MEBIBYTES);
                return Err(Refusal::invalid("body", problem).into());
            }
            file.write_all(chunk.as_ref()).await.map_err(failed)?;
        }
        file.flush().await.and(file.sync_all().await).map_err(failed)?;
        Ok(ReceivedFile { path, hash: hasher.finalize(), bytes: hasher.count() })
    }

    /// Moves the file to `destination`, unless a file is there already. Returns whether `destination`
    /// then holds the bytes that were received.
    fn store_at(self, destination: &Path) -> io::Result<bool> {
        if let Ok(earlier) = fs::File::open(destination) {
            return Ok(blake3::Hasher::new().update_reader(earlier)?.finalize() == self.hash);
        }
        self.path.persist(destination)?;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_second_upload_to_one_path_must_have_the_same_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let destination = folder.path().join("upload");
        for (text, is_accepted) in [("first", true), ("first", true), ("second", false)] {
            let body = futures_util::stream::iter([Ok::<_, ()>(text)]);
            let received = ReceivedFile::receive(folder.path(), body).await.unwrap();
            assert_eq!(received.store_at(&destination).unwrap(), is_accepted);
        }
        assert_eq!(fs::read_to_string(&destination).unwrap(), "first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
