//! Signed receipts: kept outside the database, and applied again to a restored backup.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use ed25519_dalek::Signer;
use kith_domain::{
    Id, Kind, Refusal, Sensitivity,
    command::ErasureStep,
    record::{
        Attestation, Erasure, Fingerprint, OperationState, Receipt, Roots, Suppression, TargetKind,
    },
};
use kith_projections::Reader;
use kith_replay::verify::is_signed;
use serde::{Deserialize, Serialize};

use super::Erasures;
use crate::{Error, Result, erasure::append_step, store::write_private};

/// Suppressions appended by one command.
const PRINTS_AT_ONCE: usize = 10_000;

/// A receipt with the suppressions that it attests.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReceiptFile {
    receipt: Receipt,
    suppressions: Vec<Fingerprint>,
}

/// All receipts of one space. The list is signed as a whole, so that none can be left out.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiptBundle {
    space: Id,
    receipts: Vec<ReceiptFile>,
    signature: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    pub applied: usize,
    pub already_applied: usize,
}

impl ReceiptBundle {
    fn message(&self) -> Vec<u8> {
        let signatures: String =
            self.receipts.iter().map(|file| file.receipt.signature.as_str()).collect();
        format!("kith receipts 1{}{signatures}", self.space).into_bytes()
    }

    pub fn count(&self) -> usize {
        self.receipts.len()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_private(path, self)
    }

    pub fn load(path: &Path) -> Result<ReceiptBundle> {
        read_json(path)
    }
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| Error::File { path: path.to_owned(), cause })?;
    serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).map_err(|error| {
        let path = path.display();
        let line = error.line();
        Error::Setup(format!("{path} is not a whole file of receipts in UTF-8 JSON (line {line}); nothing was applied"))
    })
}

fn digest(prints: &[Fingerprint]) -> String {
    let mut hasher = blake3::Hasher::new();
    for Fingerprint { hash, key_id, normaliser } in prints {
        hasher.update(format!("{hash} {key_id} {normaliser}\n").as_bytes());
    }
    hasher.finalize().to_string()
}

async fn prints_of(reader: &mut Reader, erasure: Id) -> Result<Vec<Fingerprint>> {
    let listed = reader.resolve(|renderer| {
        let all = renderer.view.state.keyed::<Suppression>(Suppression::list_key(erasure));
        all.iter().map(|suppression| suppression.print.clone()).collect::<Vec<_>>()
    });
    let mut prints = listed.await?;
    prints.sort();
    Ok(prints)
}

/// Whether the log knows that an erasure has begun.
async fn has_begun(reader: &mut Reader, erasure: Id) -> Result<bool> {
    let state = reader
        .resolve(|renderer| renderer.view.get::<Erasure>(erasure).map(|found| found.state))
        .await?;
    Ok(state.is_some_and(|state| state != OperationState::Preview))
}

/// The files in a folder that are named by an id, with that id. A missing folder has none.
fn named_by_id(folder: &Path) -> Result<Vec<(Id, PathBuf)>> {
    let listing = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    match listing {
        Ok(paths) => Ok(paths
            .into_iter()
            .filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
            .collect()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(Error::File { path: folder.to_owned(), cause }),
    }
}

impl Erasures {
    fn sign(&self, message: &[u8]) -> String {
        hex::encode(self.store.keys.signing.sign(message).to_bytes())
    }

    fn is_genuine(&self, file: &ReceiptFile, space: Id) -> bool {
        let Receipt { attestation, signature } = &file.receipt;
        attestation.space == space
            && attestation.suppressions == digest(&file.suppressions)
            && is_signed(
                &self.store.keys.signing.verifying_key(),
                &attestation.message(),
                signature,
            )
    }

    /// Signs a receipt and puts it on disk, which must come before the erasure is called complete.
    pub(super) async fn issue_receipt(
        &self,
        reader: &mut Reader,
        erasure: Id,
        roots: Roots,
    ) -> Result<Receipt> {
        let space = reader.cut.space;
        let completed_at = reader.cut.as_of.to_string();
        let folder = self.receipts.join(space.to_string());
        let whole_space = roots.kind == TargetKind::Space;
        let suppressions = prints_of(reader, erasure).await?;
        let removed = reader
            .resolve(|renderer| {
                renderer
                    .view
                    .state
                    .get::<kith_domain::record::Erasure>(erasure)
                    .and_then(|begun| begun.removed.clone())
            })
            .await?;
        let attestation = Attestation {
            removed,
            space,
            erasure,
            roots,
            completed_at,
            suppressions: digest(&suppressions),
        };
        let receipt = Receipt { signature: self.sign(&attestation.message()), attestation };
        write_private(
            &folder.join(format!("{erasure}.json")),
            &ReceiptFile { receipt: receipt.clone(), suppressions },
        )?;
        // The receipt for a whole space covers the earlier ones, whose hashes must go too.
        for (_, path) in
            named_by_id(&folder)?.into_iter().filter(|(id, _)| whole_space && *id < erasure)
        {
            fs::remove_file(&path).map_err(|cause| Error::File { path, cause })?;
        }
        Ok(receipt)
    }

    /// Finishes any erasure in progress, and returns every receipt of a space.
    pub async fn export_receipts(&self, space: Id) -> Result<ReceiptBundle> {
        self.clean_up(space).await?;
        let mut reader = self.store.system_reader(space).await?;
        let all = reader.resolve(|renderer| {
            renderer
                .view
                .state
                .keyed::<Receipt>(Kind::Receipt.key())
                .iter()
                .map(|found| found.body.clone())
                .collect::<Vec<_>>()
        });
        let mut bundle = ReceiptBundle { space, receipts: Vec::new(), signature: String::new() };
        let mut all = all.await?;
        // Erasing a space blanks the suppressions that its earlier receipts attest.
        all.retain(|receipt| {
            !reader.cut.hidden.everything || receipt.attestation.roots.kind == TargetKind::Space
        });
        for receipt in all {
            let suppressions = prints_of(&mut reader, receipt.attestation.erasure).await?;
            bundle.receipts.push(ReceiptFile { receipt, suppressions });
        }
        bundle.signature = self.sign(&bundle.message());
        Ok(bundle)
    }

    /// Applies the receipts that the log does not know. A bundle with any fault is refused whole.
    pub async fn restore_receipts(&self, space: Id, bundle: ReceiptBundle) -> Result<Restored> {
        let problem = if bundle.space != space {
            "is for another space"
        } else if !is_signed(
            &self.store.keys.signing.verifying_key(),
            &bundle.message(),
            &bundle.signature,
        ) {
            "is incomplete, altered, or not signed with this log's key"
        } else if !bundle.receipts.iter().all(|file| self.is_genuine(file, space)) {
            "holds a receipt that was altered"
        } else {
            let restored = self.reapply(space, bundle.receipts).await?;
            self.clean_up(space).await?;
            return Ok(restored);
        };
        Err(Refusal::invalid("FILE", format!("{problem}; nothing was applied")).into())
    }

    /// Applies the receipts on disk that are newer than the database, as they are after a restore.
    pub(crate) async fn recover_receipts(&self) -> Result<()> {
        let folders = named_by_id(&self.receipts)?;
        let spaces = if folders.is_empty() { Vec::new() } else { self.store.spaces().await? };
        for (space, folder) in
            folders.into_iter().filter(|(id, _)| spaces.iter().any(|space| space.0 == *id))
        {
            let mut reader = self.store.system_reader(space).await?;
            let mut newer = Vec::new();
            for (erasure, path) in named_by_id(&folder)? {
                if !has_begun(&mut reader, erasure).await? {
                    let file = Some(read_json(&path)?).filter(|file| self.is_genuine(file, space));
                    let forged = || {
                        Error::Setup(format!(
                            "the receipt {} is not genuine; restore or remove it",
                            path.display()
                        ))
                    };
                    newer.push(file.ok_or_else(forged)?);
                }
            }
            drop(reader);
            if !newer.is_empty() && self.reapply(space, newer).await?.applied > 0 {
                tracing::warn!(%space, "the database was behind its erasure receipts; applied them in a new epoch");
                self.clean_up(space).await?;
            }
        }
        Ok(())
    }

    async fn reapply(&self, space: Id, mut files: Vec<ReceiptFile>) -> Result<Restored> {
        files.sort_by_key(|file| file.receipt.attestation.erasure);
        let mut restored = Restored::default();
        for ReceiptFile { receipt: Receipt { attestation, .. }, suppressions } in files {
            let Attestation { erasure, roots, .. } = attestation;
            let mut commit = self.store.lock(&[space]).await?;
            if commit.head(space)?.hidden.everything
                || has_begun(&mut self.store.system_reader(space).await?, erasure).await?
            {
                restored.already_applied += 1;
                continue;
            }
            if restored.applied == 0 {
                commit.start_epoch(space)?;
            }
            let whole_space = roots.kind == TargetKind::Space;
            let mut reach =
                self.reach(space, roots, Sensitivity::Restricted, &suppressions).await?;
            reach.planned.id = erasure;
            append_step(&mut commit, space, ErasureStep::Outright(reach.planned.clone())).await?;
            for prints in suppressions.chunks(PRINTS_AT_ONCE) {
                append_step(
                    &mut commit,
                    space,
                    ErasureStep::Suppress { erasure, prints: prints.to_vec() },
                )
                .await?;
            }
            let staged = reach.stage(&mut commit.tx, space).await?;
            self.begin(commit, staged, whole_space, reach.withholdings).await?;
            restored.applied += 1;
        }
        Ok(restored)
    }
}
