//! Telling imports and rebuilds, in any process, that someone is waiting for answers.
//!
//! A write waits for the lock that a slice holds, so any write counts. Reads compete only for
//! processors, so they count when they come thick and fast.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use kith_projections::schema::NEXT;

use crate::Kith;

const WINDOW: Duration = Duration::from_secs(1);
const BUSY_READS: usize = 30;

#[derive(Default)]
pub struct Activity(Mutex<Window>);

#[derive(Default)]
struct Window {
    began: Option<Instant>,
    reads: usize,
    is_told: bool,
}

impl Kith {
    /// Counts an interactive request. It costs the database one statement a second at most.
    pub fn note_request(&self, is_write: bool) {
        let mut window = self.activity.0.lock().unwrap_or_else(PoisonError::into_inner);
        if window.began.is_none_or(|began| began.elapsed() > WINDOW) {
            *window = Window { began: Some(Instant::now()), ..Window::default() };
        }
        window.reads += 1;
        if (is_write || window.reads >= BUSY_READS) && !std::mem::replace(&mut window.is_told, true)
        {
            let sql = "INSERT INTO kith.lease SELECT 'interactive', $1, clock_timestamp() + '2.5 s'
                       WHERE EXISTS (SELECT FROM kith.live_imports()) OR to_regnamespace($2) IS NOT NULL
                       ON CONFLICT (job) DO UPDATE SET expires_at = excluded.expires_at";
            let database = self.database.clone();
            let process = self.process;
            tokio::spawn(async move {
                sqlx::query(sql).bind(process.0).bind(NEXT).execute(database.directory()).await
            });
        }
    }
}
