//! An import's row beside the log: how far it has come, and which run may go on with it.

use kith_domain::{Id, Kind, Record, record::Tally};
use kith_log::{Event, Tx};
use kith_projections::answer::{Import, ImportState};
use serde::{Deserialize, Serialize};

use crate::{Error, Kith, Moment, Result, commit::Commit};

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
        let sql = "SELECT progress, for_worker, held_until > clock_timestamp() FROM kith.import WHERE space = $1 AND id = $2";
        let row =
            sqlx::query_as(sql).bind(space.0).bind(id.0).fetch_optional(tx.connection()).await?;
        let Some((progress, for_worker, is_held)): Option<(String, bool, bool)> = row else {
            return Ok(None);
        };
        let progress: Progress = serde_json::from_str(&progress).map_err(|_| Error::Crashed)?;
        let state = match is_held {
            true if progress.yielding => ImportState::Yielding,
            true => ImportState::Running,
            false if for_worker => ImportState::Queued,
            false => ImportState::Interrupted,
        };
        Ok(Some(Row { progress, state }))
    }

    /// Follows a change of stage.
    pub async fn follow(tx: &mut Tx, space: Id, import: &Import, is_portable: bool) -> Result<()> {
        let is_queued = import.state == ImportState::Queued;
        let query = match import.state {
            ImportState::Preview => return Ok(()),
            ImportState::Completed => return Row::delete(tx, space, import.id).await,
            _ => sqlx::query(
                "INSERT INTO kith.import AS row (space, id, for_worker, progress) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (space, id) DO UPDATE SET for_worker = $3,
                     held_until = CASE WHEN $5 THEN row.held_until ELSE '-infinity' END",
            ),
        };
        let start = json(&Progress { tally: import.tally.clone(), ..Progress::default() })?;
        let query =
            query.bind(space.0).bind(import.id.0).bind(is_queued && is_portable).bind(start);
        query.bind(is_queued).execute(tx.connection()).await?;
        Ok(())
    }

    /// Takes the import over from any other run.
    pub async fn claim(tx: &mut Tx, space: Id, id: Id, holder: Id) -> Result<()> {
        let sql = "UPDATE kith.import SET holder = $3, held_until = clock_timestamp() + '10 s' WHERE space = $1 AND id = $2";
        sqlx::query(sql).bind(space.0).bind(id.0).bind(holder.0).execute(tx.connection()).await?;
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
        let sql = "UPDATE kith.import SET progress = $4, held_until = clock_timestamp() + '10 s'
                   WHERE space = $1 AND id = $2 AND holder = $3";
        let query = sqlx::query(sql).bind(space.0).bind(id.0).bind(holder.0).bind(json(progress)?);
        Ok(query.execute(tx.connection()).await?.rows_affected() == 1)
    }

    async fn delete(tx: &mut Tx, space: Id, id: Id) -> Result<()> {
        let query = sqlx::query("DELETE FROM kith.import WHERE space = $1 AND id = $2");
        query.bind(space.0).bind(id.0).execute(tx.connection()).await?;
        Ok(())
    }
}

impl Kith {
    /// Gives running imports their present counts. A past cutoff gets only what the log holds.
    pub(super) async fn add_progress(
        &self,
        space: Id,
        moment: &Moment,
        imports: impl IntoIterator<Item = &mut Import>,
    ) -> Result<()> {
        let mut tx = self.database.read(space).await?;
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

    /// Removes the rows and uploads of the imports among some events that are being blanked.
    pub(crate) async fn drop_imports(
        &self,
        commit: &mut Commit,
        space: Id,
        events: &[Event],
    ) -> Result<()> {
        for event in events.iter().filter(|event| event.envelope.kind == Kind::Import as i16) {
            Row::delete(&mut commit.tx, space, event.envelope.record).await?;
            if let Ok(Some(revision)) = event.revision()
                && let Record::Import(import) = revision.record
            {
                self.drop_uploads_of(space, &import.order);
            }
        }
        Ok(())
    }
}
