//! `kith context` prints a brief for a task, and `kith people diagnose` says why something is
//! missing from one.

use anyhow::Result;
use clap::Args;
use kith_domain::Id;
use kith_service::NewBrief;

use crate::{args::ClockArgs, session::Session};

#[derive(Args)]
pub struct Arguments {
    /// The task, such as "help me reply to Maya"
    text: String,
    /// Someone to include, or the one meant by an ambiguous name; repeatable
    #[arg(long, value_name = "PERSON")]
    person: Vec<String>,
    /// In an organization's space: the one matter whose memories may be shown
    #[arg(long)]
    matter: Option<String>,
    /// The most items to show [default: 20]
    #[arg(long, value_name = "N")]
    max_items: Option<usize>,
    /// The most tokens that the brief may take [default: 2000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    #[command(flatten)]
    clocks: ClockArgs,
}

#[derive(Args)]
pub struct DiagnoseArgs {
    /// An id, a name, an address or a role
    #[arg(required_unless_present = "message")]
    who: Option<String>,
    /// Say instead why this message, given by its source's id, is not quoted
    #[arg(
        long,
        visible_alias = "source",
        value_name = "ID",
        requires = "text",
        conflicts_with = "who"
    )]
    message: Option<Id>,
    /// The task whose brief they were missing from
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    clocks: ClockArgs,
}

/// Prints the brief for a task.
pub async fn run(session: &Session<'_>, args: &Arguments) -> Result<()> {
    let task = NewBrief {
        max_items: args.max_items,
        max_tokens: args.max_tokens,
        text: args.text.clone(),
        person_ids: session.people_at(&args.person, &args.clocks.moment()).await?,
        matter: args.matter.clone(),
    };
    let brief =
        session.kith.recall.brief(&session.reader().await?, &args.clocks.moment(), &task).await?;
    session.print(&brief.body, |lines, brief| brief.text.lines().for_each(|line| lines.add(line)))
}

/// Says why a person, or with `--message` a message, is missing from a brief.
pub async fn diagnose(session: &Session<'_>, args: &DiagnoseArgs) -> Result<()> {
    let caller = session.reader().await?;
    let moment = args.clocks.moment();
    if let Some(message) = args.message {
        let task = NewBrief { text: args.text.clone().unwrap_or_default(), ..NewBrief::default() };
        let diagnosis =
            session.kith.recall.diagnose_message(&caller, &moment, message, &task).await?;
        return session.print(&diagnosis, |lines, diagnosis| {
            lines.add(format!("{}: {}", diagnosis.cause, diagnosis.advice));
            if let Some((rank, score)) = diagnosis.rank.zip(diagnosis.score.as_ref()) {
                lines.add(format!("Its best passage has place {rank}, with a score of {score}."));
            }
            if diagnosis.pending > 0 {
                lines.add(format!("{} passages still wait for a vector.", diagnosis.pending));
            }
        });
    }
    let who = args.who.as_deref().unwrap_or_default();
    session.print(
        &session.kith.recall.diagnose(&caller, &moment, who, args.text.as_deref()).await?,
        |lines, diagnosis| {
            lines.add(if diagnosis.shown {
                format!("They are in the brief, with {} lines.", diagnosis.items)
            } else {
                "They are not in the brief.".into()
            });
            diagnosis
                .causes
                .iter()
                .for_each(|reason| lines.add(format!("{}: {}", reason.cause, reason.advice)));
        },
    )
}
