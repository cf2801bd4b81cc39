//! Running each command.

mod audit;
pub mod erasure;
pub mod extraction;
mod identity;
pub mod import;
mod import_questions;
pub mod mcp;
pub mod model;
mod naming;
pub mod notes;
pub mod operate;
pub mod people;
pub mod recall;
pub mod search;
mod serve;
pub mod sharing;
pub mod sources;
pub mod token;
mod work;

use anyhow::{Result, anyhow, bail};
use kith_service::{Answer, Caller, Kith, Paged, Space};
use serde::Serialize;

use crate::{
    cli::{Cli, Command, Db, Key, Log, Offline, Replay, Serve, Usage, Verify},
    cluster,
    output::{self, Lines},
    progress::RebuildBar,
    storage::{self, Storage},
};

/// An open database, and the arguments that every command shares.
pub struct Session<'a> {
    pub kith: Kith,
    pub cli: &'a Cli,
}

impl Session<'_> {
    /// The space that `--space` names. Commands that change anything insist on it.
    pub fn named_space(&self) -> Result<Space> {
        let name = self.cli.space.clone().ok_or(Usage("this command needs --space"))?;
        Ok(Space { tenant: self.cli.tenant.clone(), name })
    }

    /// The flags that name this space again, for a command to copy.
    pub fn space_flags(&self) -> String {
        let tenant =
            (self.cli.tenant != "default").then(|| format!(" --tenant {}", self.cli.tenant));
        let space = self.cli.space.as_ref().map(|space| format!("--space {space}"));
        space.unwrap_or_default() + &tenant.unwrap_or_default()
    }

    pub async fn writer(&self) -> Result<Caller> {
        self.kith.operator(&self.named_space()?).await.map_err(|error| match error {
            kith_service::Error::Refused(_) => {
                anyhow!("this tenant has no such space; `kith token create` makes one")
            }
            other => other.into(),
        })
    }

    /// The id of the space that `--space` names, for commands that otherwise cover all.
    pub async fn chosen_space(&self) -> Result<Option<kith_domain::Id>> {
        match self.cli.space {
            Some(_) => Ok(Some(self.writer().await?.space)),
            None => Ok(None),
        }
    }

    /// The id and name of every space that is not erased.
    pub async fn living_spaces(&self) -> Result<Vec<(kith_domain::Id, String)>> {
        let spaces = self.kith.spaces().await?.into_iter();
        Ok(spaces.filter_map(|(id, space)| Some((id, space?.name.to_string()))).collect())
    }

    /// The caller for a read, which may leave `--space` out if the tenant has only one.
    pub async fn reader(&self) -> Result<Caller> {
        if self.cli.space.is_some() {
            return self.writer().await;
        }
        let spaces = self.kith.spaces().await?.into_iter().filter_map(|(_, space)| space);
        match &spaces.filter(|space| space.tenant == self.cli.tenant).collect::<Vec<_>>()[..] {
            [only] => Ok(self.kith.operator(only).await?),
            _ => bail!(Usage("give --space; `kith token list` shows the spaces")),
        }
    }

    pub fn print<T: Serialize>(
        &self,
        value: &T,
        describe: impl FnOnce(&mut Lines, &T),
    ) -> Result<()> {
        output::print(self.cli.json, value, describe)
    }

    pub fn print_page<T: Serialize>(
        &self,
        page: Answer<Paged<T>>,
        describe: impl Fn(&mut Lines, &T),
    ) -> Result<()> {
        self.print(&page.body, |lines, page| {
            page.items.iter().for_each(|item| describe(lines, item));
            if page.items.is_empty() {
                lines.add("None found.");
            }
            lines.more(&page.next_cursor);
        })
    }
}

async fn open(cli: &Cli, storage: &Storage) -> Result<Kith> {
    let bar = RebuildBar::for_upgrade();
    let kith = Kith::open_with_progress(storage.settings.clone(), &|done| bar.report(done)).await?;
    drop(bar);
    // A log that may be damaged is checked or mended with nothing appended to it.
    if !matches!(cli.command, Command::Verify(_) | Command::Rebuild) {
        kith.catch_up_on_erasures().await?;
    }
    let searches = matches!(
        cli.command,
        Command::Search(_)
            | Command::Context(_)
            | Command::Status
            | Command::People(people::Command::Diagnose(_))
    );
    if searches {
        cli.embedding_model.load_if_present(&kith).await;
    }
    Ok(kith)
}

pub async fn run(cli: Cli) -> Result<()> {
    match &cli.command {
        Command::Db(Db::Supervise) => {
            return cluster::supervise(&storage::data_directory(&cli)?).await;
        }
        Command::Verify(asked @ Verify { offline: Offline { bundle: Some(path), .. }, .. }) => {
            return audit::verify_bundle(&cli, path, asked);
        }
        Command::Replay(asked @ Replay { offline: Offline { bundle: Some(path), .. }, .. }) => {
            return audit::replay_bundle(&cli, path, asked);
        }
        Command::Mcp(
            asked @ mcp::Arguments { command: Some(mcp::Command::Config { client }), .. },
        ) => {
            return mcp::print_config(&cli, asked, *client);
        }
        _ => {}
    }
    let storage = Storage::open(&cli).await?;
    if let Command::Db(Db::Url) = cli.command {
        // Kith itself stays closed: this must work on a database that is about to be restored.
        storage.cluster.iter().try_for_each(cluster::Cluster::lease)?;
        let url = serde_json::json!({ "url": storage.url });
        return output::print(cli.json, &url, |lines, _| lines.add(&storage.url));
    }
    let kith = open(&cli, &storage).await?;
    let kith = match &cli.command {
        Command::Serve(Serve { background, .. }) | Command::Worker(background) => {
            background.model.equip(kith)?
        }
        Command::Reextract(asked) => asked.model.equip(kith)?,
        _ => kith,
    };
    let session = Session { kith, cli: &cli };
    let result = match &cli.command {
        Command::Serve(serve) => serve::run(&session, serve, storage.cluster.as_ref()).await,
        Command::Token(command) => token::run(&session, command).await,
        Command::People(command) => people::run(&session, command).await,
        Command::Import(asked) => import::run(&session, asked).await,
        Command::Reextract(asked) => extraction::run(&session, asked).await,
        Command::Context(asked) => recall::context(&session, asked).await,
        Command::Search(asked) => search::run(&session, asked).await,
        Command::Mcp(asked) => mcp::serve(&session, asked).await,
        Command::Note(asked) => notes::note(&session, asked).await,
        Command::Agenda(asked) => notes::agenda(&session, asked).await,
        Command::Rules(command) => recall::rules(&session, command).await,
        Command::Promotions(command) => sharing::promotions(&session, command).await,
        Command::Rooms(command) => sharing::rooms(&session, command).await,
        Command::Sources(command) => sources::run(&session, command).await,
        Command::Erasure(command) => erasure::run(&session, command).await,
        Command::Replay(replay) => audit::replay(&session, replay).await,
        Command::Diff(asked) => audit::diff(&session, asked).await,
        Command::Verify(asked) => audit::verify(&session, asked).await,
        Command::Checkpoint { out } => audit::checkpoint(&session, out.as_deref()).await,
        Command::Log(Log::Export { out }) => audit::export(&session, out).await,
        Command::Policy(command) => operate::policy(&session, command).await,
        Command::Rebuild => operate::rebuild(&session).await,
        Command::Status => operate::status(&session).await,
        Command::Feed(command) => operate::feed(&session, command).await,
        Command::Worker(settings) => work::run(&session, settings, storage.cluster.as_ref()).await,
        Command::Db(Db::Restored) => operate::restored(&session).await,
        Command::Key(Key::Show) => {
            let key = session.kith.public_key();
            session.print(&serde_json::json!({ "public_key": key }), |lines, _| lines.add(&key))
        }
        Command::Db(_) => Ok(()),
    };
    session.kith.close().await;
    result
}
