//! An import's row beside the log: how far it has come, and which run may go on with it.

use kith_domain::{Id, record::Tally};
use kith_log::{Tx, tables::imports::ImportKey};
use kith_projections::answer::{Import, ImportState};
use serde::{Deserialize, Serialize};

use super::Imports;
use crate::{Error, Moment, Result};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub tally: Tally,
    /// How many of the selected messages are behind it, and a keyed hash of which they were.
    pub done: usize,
    pub behind: String,
    /// Messages imported before the input changed, which will now come again as duplicates.
    pub repeats: usize,
    /// Selected messages that could not be fetched.
    pub lost: usize,
    pub yielding: bool,
}

pub struct Row {
    pub progress: Progress,
    state: ImportState,
}

fn json(progress: &Progress) -> Result<String> {
    serde_json::to_string(progress).map_err(|_| Error::Crashed)
}

impl Row {
    pub async fn read(tx: &mut Tx, space: Id, id: Id) -> Result<Option<Row>> {
        let Some(row) = (ImportKey { space, import: id }).read(tx).await? else { return Ok(None) };
        let progress: Progress =
            serde_json::from_str(&row.progress_json).map_err(|_| Error::Crashed)?;
        let state = match row.is_held {
            true if progress.yielding => ImportState::Yielding,
            true => ImportState::Running,
            false if row.is_for_worker => ImportState::Queued,
            false => ImportState::Interrupted,
        };
        Ok(Some(Row { progress, state }))
    }

    /// Follows a change of stage.
    pub async fn follow(tx: &mut Tx, space: Id, import: &Import, is_portable: bool) -> Result<()> {
        let key = ImportKey { space, import: import.id };
        match import.state {
            ImportState::Preview => {}
            ImportState::Completed => key.delete(tx).await?,
            state => {
                let is_queued = state == ImportState::Queued;
                let start = json(&Progress { tally: import.tally.clone(), ..Progress::default() })?;
                key.upsert(tx, &start, is_queued && is_portable, is_queued).await?;
            }
        }
        Ok(())
    }

    /// Says whether `holder` still had the import.
    pub async fn save(
        tx: &mut Tx,
        space: Id,
        id: Id,
        holder: Id,
        progress: &Progress,
    ) -> Result<bool> {
        Ok(ImportKey { space, import: id }.save(tx, holder, &json(progress)?).await?)
    }
}

impl Imports {
    /// Gives running imports their present counts. A past cutoff gets only what the log holds.
    pub(super) async fn add_progress(
        &self,
        space: Id,
        moment: &Moment,
        imports: impl IntoIterator<Item = &mut Import>,
    ) -> Result<()> {
        let mut tx = self.store.database.read(space).await?;
        for import in imports {
            if import.state == ImportState::Queued
                && moment.known.is_none()
                && let Some(Row { progress, state }) = Row::read(&mut tx, space, import.id).await?
            {
                import.state = state;
                import.remaining = progress.tally.remaining();
                import.tally = progress.tally;
            }
        }
        Ok(())
    }
}
