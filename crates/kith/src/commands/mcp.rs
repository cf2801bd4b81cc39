//! `kith mcp`: serving one client, and printing the entry that makes a client start it.

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum, builder::BoolishValueParser};
use kith_domain::Sensitivity;
use kith_embedding::ModelName;
use serde_json::{Value, json};

use super::Session;
use crate::{cli::Cli, embedding::ModelChoice, output, storage};

const USUAL_SPACE: &str = "personal:user:me";
/// A desktop app does not inherit the shell's environment, so these are written into the entry if they are set.
const PASSED_ON: [&str; 5] =
    ["KITH_PG_BIN", "HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "HF_HUB_OFFLINE"];

#[derive(Args)]
pub struct Arguments {
    /// The most sensitive records to show
    #[arg(long, global = true, default_value = "sensitive")]
    ceiling: Sensitivity,
    /// Show only what was saved or drawn from messages, and quote no passage of them
    #[arg(long, global = true, env = "KITH_NO_PASSAGES", value_parser = BoolishValueParser::new())]
    no_passages: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the entry for an MCP client's configuration, with absolute paths
    Config {
        #[arg(long, value_enum, default_value = "claude-desktop")]
        client: Client,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Windsurf,
    Vscode,
    Codex,
}

impl Client {
    fn place(self) -> &'static str {
        match self {
            Client::ClaudeDesktop => {
                "claude_desktop_config.json (Settings, Developer, Edit Config)"
            }
            Client::ClaudeCode => ".mcp.json in a project's folder",
            Client::Cursor => "~/.cursor/mcp.json",
            Client::Windsurf => "~/.codeium/windsurf/mcp_config.json",
            Client::Vscode => ".vscode/mcp.json",
            Client::Codex => "~/.codex/config.toml",
        }
    }
}

fn absolute(path: &Path) -> Result<String> {
    Ok(std::path::absolute(path)?.to_str().context("a path is not valid UTF-8")?.to_owned())
}

/// How to start the same server as this command line would.
fn entry(cli: &Cli, asked: &Arguments) -> Result<Value> {
    let space = cli.space.as_ref().map_or(USUAL_SPACE.into(), ToString::to_string);
    let model = match &cli.embedding_model {
        ModelChoice::Off => "off".to_owned(),
        ModelChoice::Use(ModelName::Folder(folder)) => absolute(folder)?,
        ModelChoice::Use(ModelName::Hub(name)) => name.clone(),
    };
    let options = [
        ("--space", Some(space)),
        ("--data", Some(absolute(&storage::data_directory(cli)?)?)),
        ("--tenant", Some(cli.tenant.clone()).filter(|tenant| tenant != "default")),
        ("--keys", cli.keys.as_deref().map(absolute).transpose()?),
        ("--receipts", cli.receipts.as_deref().map(absolute).transpose()?),
        ("--embedding-model", Some(model).filter(|model| model != kith_embedding::DEFAULT_MODEL)),
        ("--ceiling", (asked.ceiling != Sensitivity::Sensitive).then(|| asked.ceiling.to_string())),
    ];
    let mut arguments = vec!["mcp".to_owned()];
    arguments.extend(
        options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten(),
    );
    arguments.extend(asked.no_passages.then(|| "--no-passages".into()));
    let mut variables: BTreeMap<_, _> =
        PASSED_ON.iter().filter_map(|name| Some((*name, env::var(name).ok()?))).collect();
    // A URL may hold a password, which other users of the machine could read among the arguments.
    variables.extend(cli.database_url.clone().map(|url| ("KITH_DATABASE_URL", url)));
    // Kith looks for PostgreSQL on the `PATH` too, and a desktop app has a shorter one.
    let shell_path = env::var_os("PATH").unwrap_or_default();
    if let Some(folder) =
        env::split_paths(&shell_path).find(|folder| folder.join("initdb").is_file())
    {
        variables.insert("PATH", format!("{}:/usr/bin:/bin", absolute(&folder)?));
    }
    let mut entry = json!({ "command": absolute(&env::current_exe()?)?, "args": arguments });
    if !variables.is_empty() {
        entry["env"] = json!(variables);
    }
    Ok(entry)
}

pub fn print_config(cli: &Cli, asked: &Arguments, client: Client) -> Result<()> {
    let servers = json!({ "kith": entry(cli, asked)? });
    let config = match client {
        Client::Vscode => json!({ "servers": servers }),
        Client::Codex => json!({ "mcp_servers": servers }),
        _ => json!({ "mcpServers": servers }),
    };
    let text = match client {
        Client::Codex => toml::to_string(&config)?,
        _ => serde_json::to_string_pretty(&config)?,
    };
    eprintln!("Add this to {}, and restart the client. --client names another.", client.place());
    output::print(cli.json, &config, |lines, _| text.lines().for_each(|line| lines.add(line)))
}

/// The space is made if it is new, so that a client's first start needs no other step.
pub async fn serve(session: &Session<'_>, asked: &Arguments) -> Result<()> {
    let kith = &session.kith;
    kith.ensure_space(&session.named_space()?).await?;
    let caller = session.writer().await?.clamped(asked.ceiling);
    let caller = if asked.no_passages { caller.without_sources() } else { caller };
    let served = tokio::select! {
        () = session.cli.embedding_model.keep_up(kith, true) => Ok(()),
        served = kith_mcp::serve_stdio(kith.clone(), caller) => served,
    };
    kith.release_leases().await;
    Ok(served?)
}
