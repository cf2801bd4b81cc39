//! `kith mcp` serves one MCP client on standard input and output. `kith mcp config` prints the
//! configuration entry that makes a client start that server.

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum, builder::BoolishValueParser};
use kith_domain::Sensitivity;
use kith_embedding::ModelName;
use serde_json::{Value, json};

use crate::{args::GlobalOptions, embedding::ModelChoice, output, session::Session, storage};

/// The space that the entry names if `--space` is not given.
const DEFAULT_SPACE: &str = "personal:user:me";
/// The environment variables that are copied into the entry if they are set, because a desktop app
/// does not inherit the shell's environment.
const COPIED_VARIABLES: [&str; 5] =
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
    /// Where this client keeps its list of MCP servers.
    fn config_file(self) -> &'static str {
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

/// The program, arguments and environment that start a server with the same options as this command
/// line has. Paths are made absolute, and most flags that have their default value are left out.
fn server_entry(options: &GlobalOptions, args: &Arguments) -> Result<Value> {
    let space = options.space.as_ref().map_or(DEFAULT_SPACE.into(), ToString::to_string);
    let model = match &options.embedding_model {
        ModelChoice::Off => "off".to_owned(),
        ModelChoice::Use(ModelName::Folder(folder)) => absolute(folder)?,
        ModelChoice::Use(ModelName::Hub(name)) => name.clone(),
    };
    let flags = [
        ("--space", Some(space)),
        ("--data", Some(absolute(&storage::data_directory(options)?)?)),
        ("--tenant", Some(options.tenant.clone()).filter(|tenant| tenant != "default")),
        ("--keys", options.keys.as_deref().map(absolute).transpose()?),
        ("--receipts", options.receipts.as_deref().map(absolute).transpose()?),
        ("--embedding-model", Some(model).filter(|model| model != kith_embedding::DEFAULT_MODEL)),
        ("--ceiling", (args.ceiling != Sensitivity::Sensitive).then(|| args.ceiling.to_string())),
    ];
    let mut arguments = vec!["mcp".to_owned()];
    arguments.extend(
        flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten(),
    );
    arguments.extend(args.no_passages.then(|| "--no-passages".into()));
    let mut variables: BTreeMap<_, _> =
        COPIED_VARIABLES.iter().filter_map(|name| Some((*name, env::var(name).ok()?))).collect();
    // The URL goes in the environment, because it may hold a password, and other users of the
    // machine can read a process's arguments.
    variables.extend(options.database_url.clone().map(|url| ("KITH_DATABASE_URL", url)));
    // If PostgreSQL is on the shell's `PATH`, its folder is passed on, because a desktop app has a
    // shorter `PATH`.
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

/// Prints the entry in the format of the client's configuration file.
pub fn print_config(options: &GlobalOptions, args: &Arguments, client: Client) -> Result<()> {
    let servers = json!({ "kith": server_entry(options, args)? });
    let config = match client {
        Client::Vscode => json!({ "servers": servers }),
        Client::Codex => json!({ "mcp_servers": servers }),
        _ => json!({ "mcpServers": servers }),
    };
    let text = match client {
        Client::Codex => toml::to_string(&config)?,
        _ => serde_json::to_string_pretty(&config)?,
    };
    eprintln!(
        "Add this to {}, and restart the client. --client names another.",
        client.config_file()
    );
    output::print(options.json, &config, |lines, _| text.lines().for_each(|line| lines.add(line)))
}

/// Serves MCP until the client leaves. The space is created if it is new, so that a client's first
/// start needs no other step.
pub async fn serve(session: &Session<'_>, args: &Arguments) -> Result<()> {
    let kith = &session.kith;
    kith.access.ensure_space(&session.named_space()?).await?;
    let caller = session.writer().await?.clamped(args.ceiling);
    let caller = if args.no_passages { caller.without_sources() } else { caller };
    let served = tokio::select! {
        () = session.options.embedding_model.run_in_background(kith, true) => Ok(()),
        served = kith_mcp::serve_stdio(kith.clone(), caller) => served,
    };
    kith.release_leases().await;
    Ok(served?)
}
