//! Injects the faults of a simulation: it kills the server, a worker or PostgreSQL, cuts the
//! database connections, and starts rebuilds.

use std::{
    process::{Child, Stdio},
    time::Duration,
};

use nix::sys::signal::Signal;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use sqlx::{Connection, Executor, PgConnection};

use super::Tally;
use crate::App;

/// The processes that can be killed, and a count of the faults so far.
pub struct Faults<'a> {
    random: StdRng,
    app: &'a mut App,
    worker: Child,
    rebuild: Option<Child>,
    injected: Tally,
}

fn start(app: &App, command: &str) -> Child {
    app.command(&[command]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn kill(child: &mut Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

impl<'a> Faults<'a> {
    /// Starts a second worker beside the one in the app's server.
    pub fn new(random: StdRng, app: &'a mut App) -> Self {
        Faults { random, worker: start(app, "worker"), app, rebuild: None, injected: Tally::new() }
    }

    /// Waits for a short random time, and then injects one random fault.
    pub async fn inject_one(&mut self) {
        tokio::time::sleep(Duration::from_millis(self.random.random_range(20..300))).await;
        let all =
            ["server killed", "worker killed", "PostgreSQL killed", "links cut", "rebuild begun"];
        let fault = *all.choose(&mut self.random).unwrap();
        *self.injected.entry(fault).or_default() += 1;
        match fault {
            "server killed" => {
                // A server exits if it starts while PostgreSQL is recovering, so this waits for the
                // database first.
                self.wait_for_database().await;
                self.app.stop(Signal::SIGKILL);
                self.app.restart(&[]);
            }
            "worker killed" => {
                kill(&mut self.worker);
                self.worker = start(self.app, "worker");
            }
            "PostgreSQL killed" => {
                self.wait_for_database().await;
                self.app.kill_postgres();
            }
            "links cut" => {
                let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'kith'";
                self.wait_for_database().await.execute(cut).await.unwrap();
            }
            _ => self.rebuild.replace(start(self.app, "rebuild")).iter_mut().for_each(kill),
        }
    }

    async fn wait_for_database(&self) -> PgConnection {
        for _ in 0..2_400 {
            match PgConnection::connect(&self.app.database_url).await {
                Ok(connection) => return connection,
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
        panic!("PostgreSQL never came back");
    }

    /// Waits for the last rebuild to succeed or fail, stops the second worker, and returns the
    /// counts of faults.
    pub async fn finish(mut self) -> Tally {
        self.wait_for_database().await;
        self.rebuild.iter_mut().for_each(|rebuild| _ = rebuild.wait());
        kill(&mut self.worker);
        tokio::time::sleep(Duration::from_millis(250)).await;
        self.injected
    }
}
