//! Uploaded files, which wait on disk until their import completes or they expire.

use std::{
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use futures_util::{Stream, StreamExt};
use kith_domain::{
    Id, Refusal, limits,
    record::{Input, Order},
};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use utoipa::ToSchema;

use crate::{Answer, Caller, Error, Kith, Result};

const LIFETIME: Duration = Duration::from_secs(limits::UPLOAD_HOURS as u64 * 3600);
/// How long an upload is kept after the options of its import were refused.
const TIME_TO_CORRECT: Duration = Duration::from_secs(600);

#[derive(Debug, Serialize, ToSchema)]
pub struct Upload {
    /// The `upload_id` of an import.
    pub id: Id,
    pub bytes: u64,
}

fn files_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn delete_older(files: impl Iterator<Item = fs::DirEntry>, limit: Duration) {
    for file in files {
        let modified = file.metadata().and_then(|found| found.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age >= limit)) {
            _ = fs::remove_file(file.path());
        }
    }
}

impl Kith {
    fn upload_path(&self, space: Id, id: Id) -> PathBuf {
        self.uploads.join(space.to_string()).join(id.to_string())
    }

    /// An upload's path. Its time to expiry starts again.
    pub(super) fn use_upload(&self, space: Id, id: Id) -> PathBuf {
        let path = self.upload_path(space, id);
        _ = fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        path
    }

    /// Stores a stream. Its id follows from the idempotency key, so a retry gives the same one.
    pub async fn upload<B: AsRef<[u8]>, E>(
        &self,
        caller: &Caller,
        key: &str,
        mut body: impl Stream<Item = Result<B, E>> + Unpin,
    ) -> Result<Answer<Upload>> {
        caller.may_import()?;
        let head = self.snapshot(caller.space).await?.1;
        if head.hidden.everything {
            return Err(Refusal::not_found("space").into());
        }
        let seed = self.keys.hash("upload", &[caller.actor.id.0.as_bytes(), key.as_bytes()]);
        let id = Id(uuid::Builder::from_random_bytes(seed.as_chunks().0[0]).into_uuid());
        let path = self.upload_path(caller.space, id);
        let folder = self.uploads.join(caller.space.to_string());
        let is_full = || files_in(&folder).count() >= limits::UPLOADS && !path.exists();
        if is_full() {
            delete_older(files_in(&folder), LIFETIME - TIME_TO_CORRECT);
        }
        if is_full() {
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
            let advice = "was used for a different request; send a new key";
            return Err(Refusal::conflict("Idempotency-Key", "idempotency_conflict", advice).into());
        }
        Ok(Answer { position: head.position, body: Upload { id, bytes } })
    }

    pub(super) fn drop_uploads_of(&self, space: Id, order: &Order) {
        for input in &order.inputs {
            if let Input::Upload { id, .. } = input {
                self.drop_upload(space, *id);
            }
        }
    }

    /// One that is left behind is swept when it expires.
    pub(super) fn drop_upload(&self, space: Id, id: Id) {
        _ = fs::remove_file(self.upload_path(space, id));
    }

    pub(crate) fn drop_uploads(&self, space: Id) -> Result<()> {
        let path = self.uploads.join(space.to_string());
        match fs::remove_dir_all(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::File { path, cause })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn sweep_uploads(&self) {
        delete_older(files_in(&self.uploads).flat_map(|space| files_in(&space.path())), LIFETIME);
    }

    /// Lets an upload whose import was refused expire soon. It is the first to go when there are too many.
    pub(super) fn expire_upload_soon(&self, space: Id, id: Id) {
        let backdated = SystemTime::now() - (LIFETIME - TIME_TO_CORRECT);
        _ = fs::File::open(self.upload_path(space, id))
            .and_then(|file| file.set_modified(backdated));
    }
}
