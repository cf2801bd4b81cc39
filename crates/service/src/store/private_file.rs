//! Writing files that only their owner can read, and that are never seen half written.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use serde::Serialize;

use crate::{Error, Result};

/// Writes JSON that only this user can read, whole or not at all, and flushes it to disk.
pub fn write_private(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || {
        let mut file = PrivateFile::create(path)?;
        file.out.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.finish()
    };
    write().map_err(|cause| Error::File { path: path.to_owned(), cause })
}

/// A temporary file that [`PrivateFile::finish`] flushes to disk and renames to its path.
pub struct PrivateFile<'a> {
    path: &'a Path,
    pub out: io::BufWriter<tempfile::NamedTempFile>,
}

impl<'a> PrivateFile<'a> {
    pub fn create(path: &'a Path) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        // Renaming onto a device such as /dev/stdout would replace it.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(PrivateFile { path, out: io::BufWriter::new(tempfile::NamedTempFile::new_in(folder)?) })
    }

    pub fn finish(self) -> io::Result<()> {
        let file = self.out.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(self.path)?;
        fs::File::open(self.path.parent().unwrap_or(Path::new(".")))?.sync_all()
    }
}
