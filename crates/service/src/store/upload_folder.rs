//! The folder in which uploaded files wait until their import completes or they expire.
//!
//! Each space has a folder in it, and each upload is named by its id. A file's age is the time since it
//! was last modified.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use kith_domain::{
    Id, limits,
    record::{Input, Order},
};

use crate::{Error, Result};

const LIFETIME: Duration = Duration::from_secs(limits::UPLOAD_HOURS as u64 * 3600);
/// How long an upload is kept after the options of its import were refused.
const TIME_TO_CORRECT: Duration = Duration::from_secs(600);

pub struct UploadFolder(pub PathBuf);

fn files_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn delete_older_than(files: impl Iterator<Item = fs::DirEntry>, limit: Duration) {
    for file in files {
        let modified = file.metadata().and_then(|found| found.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age >= limit)) {
            _ = fs::remove_file(file.path());
        }
    }
}

impl UploadFolder {
    pub fn folder_of(&self, space: Id) -> PathBuf {
        self.0.join(space.to_string())
    }

    pub fn path(&self, space: Id, upload: Id) -> PathBuf {
        self.folder_of(space).join(upload.to_string())
    }

    /// Returns whether a space has room for an upload. If it is full, the uploads that are about to
    /// expire are deleted first.
    pub fn make_room(&self, space: Id, upload: Id) -> bool {
        let folder = self.folder_of(space);
        let has_room =
            || files_in(&folder).count() < limits::UPLOADS || self.path(space, upload).exists();
        if !has_room() {
            delete_older_than(files_in(&folder), LIFETIME - TIME_TO_CORRECT);
        }
        has_room()
    }

    /// Starts an upload's lifetime again, and returns its path.
    pub fn renew(&self, space: Id, upload: Id) -> PathBuf {
        self.set_age(space, upload, Duration::ZERO);
        self.path(space, upload)
    }

    /// Keeps an upload whose import was refused only long enough for the options to be corrected.
    pub fn expire_soon(&self, space: Id, upload: Id) {
        self.set_age(space, upload, LIFETIME - TIME_TO_CORRECT);
    }

    fn set_age(&self, space: Id, upload: Id, age: Duration) {
        let file = fs::File::open(self.path(space, upload));
        _ = file.and_then(|file| file.set_modified(SystemTime::now() - age));
    }

    /// Deletes an upload. If that fails, the file is deleted when it expires.
    pub fn delete(&self, space: Id, upload: Id) {
        _ = fs::remove_file(self.path(space, upload));
    }

    /// Deletes the uploads that an import reads.
    pub fn delete_inputs(&self, space: Id, order: &Order) {
        for input in &order.inputs {
            if let Input::Upload { id, .. } = input {
                self.delete(space, *id);
            }
        }
    }

    /// Deletes all uploads of a space that is being erased.
    pub fn delete_space(&self, space: Id) -> Result<()> {
        let path = self.folder_of(space);
        match fs::remove_dir_all(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::File { path, cause })
            }
            _ => Ok(()),
        }
    }

    pub fn delete_expired(&self) {
        delete_older_than(files_in(&self.0).flat_map(|space| files_in(&space.path())), LIFETIME);
    }
}
