//! The keys that live outside the database. They are made once, with the log, and never again.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use ed25519_dalek::SigningKey;
use kith_log::{Database, Hash};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
struct KeyFile {
    #[serde(with = "hex")]
    signing: [u8; 32],
    #[serde(with = "hex")]
    hashing: [u8; 32],
    /// A hash of both keys, so that a damaged file is refused instead of hashing differently.
    #[serde(with = "hex")]
    check: [u8; 32],
}

impl KeyFile {
    fn new(signing: [u8; 32], hashing: [u8; 32]) -> KeyFile {
        KeyFile { signing, hashing, check: blake3::hash(&[signing, hashing].concat()).into() }
    }
}

pub struct Keys {
    pub signing: SigningKey,
    hashing: [u8; 32],
}

impl Keys {
    pub async fn open(database: &Database, folder: &Path) -> Result<Keys> {
        let installation = || sqlx::query_as("SELECT id, public_key FROM kith.installation");
        let mut found = installation().fetch_optional(database.directory()).await?;
        if found.is_none() {
            install(database, folder).await?;
            found = installation().fetch_optional(database.directory()).await?;
        }
        let (id, public_key): (Uuid, Hash) = found.ok_or(sqlx::Error::RowNotFound)?;
        let path = folder.join(format!("{id}.json"));
        let unusable = |state: &str| {
            Error::Setup(format!(
                "the key file {} is {state}. Keys are never made anew for an existing log: \
                 restore the file from your backup, or name its folder with --keys",
                path.display()
            ))
        };
        let text = fs::read(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => unusable("missing"),
            _ => Error::File { path: path.clone(), cause },
        })?;
        let file = serde_json::from_slice::<KeyFile>(&text)
            .ok()
            .filter(|file| file.check == KeyFile::new(file.signing, file.hashing).check)
            .ok_or_else(|| unusable("damaged"))?;
        let signing = SigningKey::from_bytes(&file.signing);
        if signing.verifying_key().to_bytes() != public_key {
            return Err(unusable("from another log"));
        }
        Ok(Keys { signing, hashing: file.hashing })
    }

    /// A keyed hash. Different purposes never give the same value.
    pub fn hash(&self, purpose: &str, parts: &[&[u8]]) -> Hash {
        let mut hasher = blake3::Hasher::new_keyed(&self.hashing);
        for part in [purpose.as_bytes()].iter().chain(parts) {
            hasher.update(&(part.len() as u64).to_be_bytes()).update(part);
        }
        hasher.finalize().into()
    }
}

async fn install(database: &Database, folder: &Path) -> Result<()> {
    let id = uuid::Builder::from_random_bytes(rand::random()).into_uuid();
    let file = KeyFile::new(rand::random(), rand::random());
    let mut tx = database.maintain(false).await?;
    let first = "INSERT INTO kith.installation SELECT $1, $2
                 WHERE NOT EXISTS (SELECT FROM kith.space) ON CONFLICT DO NOTHING";
    let public_key = SigningKey::from_bytes(&file.signing).verifying_key().to_bytes();
    let inserted = sqlx::query(first).bind(id).bind(public_key).execute(tx.connection()).await?;
    if inserted.rows_affected() == 1 {
        write_private(&folder.join(format!("{id}.json")), &file)?;
    }
    Ok(tx.commit().await?)
}

/// Writes JSON that only this user can read, whole or not at all, and flushes it to disk.
pub fn write_private(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || {
        let mut file = PrivateFile::create(path)?;
        file.out.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.finish()
    };
    write().map_err(|cause| Error::File { path: path.to_owned(), cause })
}

/// A file that takes its place only once it is whole.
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
