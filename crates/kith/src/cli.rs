//! The command line's arguments.

use std::{net::SocketAddr, path::PathBuf};

use clap::{Args, Parser, Subcommand, builder::BoolishValueParser};
use kith_domain::{Id, Instant, Position, Sensitivity, SpaceName};
use kith_replay::verify::VerifyingKey;
use kith_service::{Known, Moment};

use crate::commands::{
    erasure, extraction, import, mcp, model, notes, operate, people, recall, search, sharing,
    sources, token,
};
use crate::embedding::ModelChoice;

/// A mistake in the arguments that only shows once the database is open.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub &'static str);

/// People and relationship memory for AI assistants.
#[derive(Parser)]
#[command(name = "kith", bin_name = "kith", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Where the private database and the keys are kept [default: ~/.local/share/kith]
    #[arg(long, global = true, env = "KITH_DATA", value_name = "DIR", help_heading = "Storage")]
    pub data: Option<PathBuf>,
    /// Use this PostgreSQL database instead of the private one
    #[arg(long, global = true, env = "KITH_DATABASE_URL", hide_env_values = true)]
    #[arg(value_name = "URL", help_heading = "Storage")]
    pub database_url: Option<String>,
    /// Where the keys are kept [default: keys in the data directory]
    #[arg(long, global = true, env = "KITH_KEYS", value_name = "DIR", help_heading = "Storage")]
    pub keys: Option<PathBuf>,
    /// Where erasure receipts are kept [default: receipts in the data directory]
    #[arg(
        long,
        global = true,
        env = "KITH_RECEIPTS",
        value_name = "DIR",
        help_heading = "Storage"
    )]
    pub receipts: Option<PathBuf>,
    /// personal:user:ID, ai:agent:ID or org:tenant:ID; a read may leave it out if there is only one
    #[arg(long, global = true, help_heading = "Storage")]
    pub space: Option<SpaceName>,
    /// The tenant that the space is in
    #[arg(long, global = true, default_value = "default", help_heading = "Storage")]
    pub tenant: String,
    /// The local model for search by meaning: a Hugging Face name, a folder, or off
    #[arg(long, global = true, env = "KITH_EMBEDDING_MODEL", default_value = kith_embedding::DEFAULT_MODEL)]
    #[arg(value_name = "MODEL", help_heading = "Search")]
    pub embedding_model: ModelChoice,
    /// Print one JSON value
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// What to log on stderr: error, warn, info, or debug for every request
    #[arg(long, global = true, env = "KITH_LOG", default_value = "info")]
    #[arg(value_name = "LEVEL", help_heading = "Output")]
    pub log: tracing::Level,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the HTTP API, MCP and the People browser
    Serve(Serve),
    /// Create, list and revoke tokens, and grant them other spaces
    #[command(subcommand)]
    Token(token::Command),
    /// Look people up, and repair what is known of them
    #[command(subcommand)]
    People(people::Command),
    /// Find what was said, by its words and by its meaning
    Search(search::Arguments),
    /// Print a cited brief for a task or a question
    Context(recall::Context),
    /// Serve MCP on standard input and output, as an agent
    Mcp(mcp::Arguments),
    /// Keep some words, with the people, facts, ties, promises and meetings in them
    Note(notes::NoteArguments),
    /// List coming birthdays, open promises and people not heard from
    Agenda(notes::AgendaArguments),
    /// Say what is never to be remembered
    #[command(subcommand)]
    Rules(recall::Rules),
    /// Copy a memory to another space, with a human's approval
    #[command(subcommand)]
    Promotions(sharing::Promotions),
    /// Inspect and edit what a bot remembers in chat rooms
    #[command(subcommand)]
    Rooms(sharing::Rooms),
    /// Import mail, texts and chat exports
    Import(import::Arguments),
    /// Read stored messages again with a newer extractor, keeping every correction
    Reextract(extraction::Arguments),
    /// List sources, conversations and mail accounts
    #[command(subcommand)]
    Sources(sources::Command),
    /// Erase for good, and handle the receipts
    #[command(subcommand)]
    Erasure(erasure::Command),
    /// Fold the log to a cutoff and print what was known
    Replay(Replay),
    /// Print what was learned, corrected and merged between two cutoffs
    Diff(Diff),
    /// Check the chain, the receipts, and the projections against the log
    Verify(Verify),
    /// Sign the head of a space's log
    Checkpoint {
        /// Write it here instead of printing it
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// The log as a file
    #[command(subcommand)]
    Log(Log),
    /// Show and upgrade a space's policy
    #[command(subcommand)]
    Policy(operate::Policy),
    /// Rebuild the projections from the log, and swap them in
    Rebuild,
    /// Print positions, backlogs and counts
    Status,
    /// Run background jobs: imports, embedding, erasure cleanup, the duplicate pass and the feed
    Worker(Background),
    /// The change feed
    #[command(subcommand)]
    Feed(operate::Feed),
    /// The signing key
    #[command(subcommand)]
    Key(Key),
    /// The database
    #[command(subcommand)]
    Db(Db),
}

#[derive(Subcommand)]
pub enum Key {
    /// Print the public key
    Show,
}

#[derive(Subcommand)]
pub enum Db {
    /// Print an administrator's URL, for psql and pg_dump
    Url,
    /// Start a new epoch in every space, after restoring a backup
    Restored,
    /// Keep the private database running while it has users
    #[command(hide = true)]
    Supervise,
}

#[derive(Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, env = "KITH_LISTEN", default_value = "127.0.0.1:7410", value_name = "ADDR")]
    #[arg(value_parser = address)]
    pub listen: SocketAddr,
    /// Add a small fictional circle in a space of its own, and print a request to try
    #[arg(long)]
    pub demo: bool,
    /// Leave the background jobs to `kith worker`
    #[arg(long, env = "KITH_NO_WORKER", value_parser = BoolishValueParser::new())]
    pub no_worker: bool,
    #[command(flatten)]
    pub background: Background,
}

#[derive(Args)]
pub struct Background {
    /// Publish envelopes to NATS JetStream, and wake workers through it
    #[arg(long, env = "KITH_NATS_URL", hide_env_values = true, value_name = "URL")]
    pub nats_url: Option<String>,
    /// Switch off the people routes and all forming of people; keep the data, audit and erasure
    #[arg(long, env = "KITH_DISABLE_PEOPLE", value_parser = BoolishValueParser::new())]
    pub disable_people: bool,
    /// How often to look for duplicate people
    #[arg(long, default_value_t = 900, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub dedupe_every: u64,
    #[command(flatten)]
    pub model: model::ModelOptions,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let mut resolved = std::net::ToSocketAddrs::to_socket_addrs(text).into_iter().flatten();
    resolved.next().ok_or("must be HOST:PORT")
}

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    pub clocks: Clocks,
    /// Only this person
    #[arg(long, value_name = "ID")]
    pub person: Option<Id>,
    /// Also print what is retracted, or does not hold at --as-of
    #[arg(long)]
    pub include_inactive: bool,
    #[command(flatten)]
    pub offline: Offline,
}

#[derive(Args)]
pub struct Verify {
    /// Also check that the log still passes through this signed head
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub offline: Offline,
}

#[derive(Args)]
pub struct Offline {
    /// Work on a bundle from `kith log export`, with no database
    #[arg(long, value_name = "FILE")]
    pub bundle: Option<PathBuf>,
    /// The key to check signatures with, or a file that holds it
    #[arg(long, value_name = "KEY", value_parser = public_key)]
    pub public_key: Option<VerifyingKey>,
}

fn public_key(text: &str) -> Result<VerifyingKey, &'static str> {
    let key = kith_replay::public_key(text)
        .or_else(|| kith_replay::public_key(&std::fs::read_to_string(text).ok()?));
    key.ok_or("must be 64 hex digits, as `kith key show` prints them")
}

#[derive(Args)]
pub struct Diff {
    /// A log position or a time
    #[arg(long, value_name = "CUT")]
    pub from: Known,
    /// The same [default: now]
    #[arg(long, value_name = "CUT")]
    pub to: Option<Known>,
    /// The most sensitive records to show
    #[arg(long, default_value = "restricted")]
    pub ceiling: Sensitivity,
}

#[derive(Subcommand)]
pub enum Log {
    /// Write a space's log as a JSON Lines bundle, which no later erasure can reach
    Export {
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

#[derive(Args)]
pub struct Clocks {
    /// What was true then: an RFC 3339 time or a date [default: the cutoff's time, or now]
    #[arg(long, value_name = "TIME")]
    as_of: Option<Instant>,
    /// What Kith knew then
    #[arg(long, value_name = "TIME", conflicts_with = "position")]
    known_at: Option<Instant>,
    /// What Kith knew at this log position
    #[arg(long, visible_alias = "known-position", value_name = "N")]
    position: Option<i64>,
    /// The most sensitive records to show: public, internal, sensitive or restricted
    #[arg(long, default_value = "restricted")]
    ceiling: Sensitivity,
}

impl Clocks {
    pub fn moment(&self) -> Moment {
        let position = self.position.map(|position| Known::Position(Position(position)));
        Moment {
            as_of: self.as_of,
            known: self.known_at.map(Known::At).or(position),
            ceiling: self.ceiling,
        }
    }
}
