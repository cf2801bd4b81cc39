//! `kith sources`: the stored messages, and their conversations and accounts.

use anyhow::Result;
use clap::Subcommand;
use kith_domain::{
    Id, Sensitivity,
    command::{Command as Write, Reclassification},
    record::OriginKind,
};

use crate::{args::PageArgs, session::Session};

#[derive(Subcommand)]
pub enum Command {
    /// List sources, newest first
    List(PageArgs),
    /// List conversations
    Conversations(PageArgs),
    /// List mail accounts
    Accounts(PageArgs),
    /// Change the sensitivity of a message, or of all that a conversation holds
    Reclassify {
        id: Id,
        /// public, internal, sensitive or restricted
        sensitivity: Sensitivity,
        /// The id is that of a conversation
        #[arg(long)]
        conversation: bool,
    },
}

/// Runs a `kith sources` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    match command {
        Command::List(page) => list_sources(session, page).await,
        Command::Conversations(page) => list_origins(session, page, OriginKind::Conversation).await,
        Command::Accounts(page) => list_origins(session, page, OriginKind::Account).await,
        Command::Reclassify { id, sensitivity, conversation } => {
            let request = Reclassification { sensitivity: *sensitivity, expected_revision: None };
            let write = match conversation {
                true => Write::ReclassifyConversation(*id, request),
                false => Write::ReclassifySource(*id, request),
            };
            let written = session.kith.write(&session.writer().await?, None, write).await?;
            session.print(&written.body, |lines, _| lines.add(format!("It is now {sensitivity}.")))
        }
    }
}

async fn list_sources(session: &Session<'_>, page: &PageArgs) -> Result<()> {
    let sources = session.kith.messages.sources(&session.reader().await?, &page.listing()).await?;
    session.print_page(sources, |lines, source| {
        let start: String = source.text.chars().take(80).collect();
        let sent_at = source.sent_at.as_deref().unwrap_or("undated");
        lines.add(format!("{}  {sent_at}  {}  {start}", source.id, source.kind));
    })
}

/// Lists the conversations or the mail accounts from which sources came.
async fn list_origins(session: &Session<'_>, page: &PageArgs, kind: OriginKind) -> Result<()> {
    let origins =
        session.kith.messages.origins(&session.reader().await?, &page.listing(), kind).await?;
    session
        .print_page(origins, |lines, origin| lines.add(format!("{}  {}", origin.id, origin.name)))
}
