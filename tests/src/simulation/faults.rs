//! What goes wrong during a simulation.

use std::{
    process::{Child, Stdio},
    time::Duration,
};

use nix::sys::signal::Signal;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use sqlx::{Connection, Executor, PgConnection};

use super::Tally;
use crate::App;

pub struct Faults<'a> {
    random: StdRng,
    app: &'a mut App,
    worker: Child,
    rebuild: Option<Child>,
    struck: Tally,
}

fn start(app: &App, command: &str) -> Child {
    app.command(&[command]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn kill(child: &mut Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

impl<'a> Faults<'a> {
    pub fn new(random: StdRng, app: &'a mut App) -> Self {
        Faults { random, worker: start(app, "worker"), app, rebuild: None, struck: Tally::new() }
    }

    pub async fn strike(&mut self) {
        tokio::time::sleep(Duration::from_millis(self.random.random_range(20..300))).await;
        let all =
            ["server killed", "worker killed", "PostgreSQL killed", "links cut", "rebuild begun"];
        let fault = *all.choose(&mut self.random).unwrap();
        *self.struck.entry(fault).or_default() += 1;
        match fault {
            "server killed" => {
                // A server that starts while PostgreSQL recovers would give up, as it should.
                self.connected().await;
                self.app.stop(Signal::SIGKILL);
                self.app.restart(&[]);
            }
            "worker killed" => {
                kill(&mut self.worker);
                self.worker = start(self.app, "worker");
            }
            "PostgreSQL killed" => {
                self.connected().await;
                self.app.kill_postgres();
            }
            "links cut" => {
                let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'kith'";
                self.connected().await.execute(cut).await.unwrap();
            }
            _ => self.rebuild.replace(start(self.app, "rebuild")).iter_mut().for_each(kill),
        }
    }

    async fn connected(&self) -> PgConnection {
        for _ in 0..2_400 {
            match PgConnection::connect(&self.app.database_url).await {
                Ok(connection) => return connection,
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
        panic!("PostgreSQL never came back");
    }

    /// Lets a rebuild end as it will, and stops the second worker.
    pub async fn mend(mut self) -> Tally {
        self.connected().await;
        self.rebuild.iter_mut().for_each(|rebuild| _ = rebuild.wait());
        kill(&mut self.worker);
        tokio::time::sleep(Duration::from_millis(250)).await;
        self.struck
    }
}
