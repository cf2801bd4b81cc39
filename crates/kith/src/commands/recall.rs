//! `kith context`, `kith people diagnose` and `kith rules`.

use anyhow::Result;
use clap::{Args, Subcommand};
use kith_domain::{
    Id,
    command::{Command, NewRule, RuleStep},
    record::Category,
};
use kith_projections::answer::{Rule, Written};
use kith_service::NewBrief;

use super::{Session, people::PageArgs};
use crate::{cli::Clocks, output::Lines};

#[derive(Args)]
pub struct Context {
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
    clocks: Clocks,
}

#[derive(Args)]
pub struct Diagnose {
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
    clocks: Clocks,
}

#[derive(Subcommand)]
pub enum Rules {
    /// List the rules in force
    List(PageArgs),
    /// Never remember facts of a category: fact, preference, playbook_rule or entity
    Add { category: Category },
    /// Delete a rule
    Delete { id: Id },
    /// Learn rules from what the owner deleted, as the worker does every so often
    Sweep,
}

pub async fn context(session: &Session<'_>, asked: &Context) -> Result<()> {
    let task = NewBrief {
        max_items: asked.max_items,
        max_tokens: asked.max_tokens,
        text: asked.text.clone(),
        person_ids: session.people_at(&asked.person, &asked.clocks.moment()).await?,
        matter: asked.matter.clone(),
    };
    let brief = session.kith.brief(&session.reader().await?, &asked.clocks.moment(), &task).await?;
    session.print(&brief.body, |lines, brief| brief.text.lines().for_each(|line| lines.add(line)))
}

pub async fn diagnose(session: &Session<'_>, asked: &Diagnose) -> Result<()> {
    let caller = session.reader().await?;
    let moment = asked.clocks.moment();
    if let Some(message) = asked.message {
        let task = NewBrief { text: asked.text.clone().unwrap_or_default(), ..NewBrief::default() };
        let found = session.kith.diagnose_message(&caller, &moment, message, &task).await?;
        return session.print(&found, |lines, found| {
            lines.add(format!("{}: {}", found.cause, found.advice));
            if let Some((rank, score)) = found.rank.zip(found.score.as_ref()) {
                lines.add(format!("Its best passage has place {rank}, with a score of {score}."));
            }
            if found.pending > 0 {
                lines.add(format!("{} passages still wait for a vector.", found.pending));
            }
        });
    }
    let who = asked.who.as_deref().unwrap_or_default();
    session.print(
        &session.kith.diagnose(&caller, &moment, who, asked.text.as_deref()).await?,
        |lines, found| {
            lines.add(if found.shown {
                format!("They are in the brief, with {} lines.", found.items)
            } else {
                "They are not in the brief.".into()
            });
            found.causes.iter().for_each(|one| lines.add(format!("{}: {}", one.cause, one.advice)));
        },
    )
}

fn describe(lines: &mut Lines, rule: &Rule) {
    let state = if rule.active { "never remember" } else { "deleted" };
    lines.add(
        format!(
            "{}  {state}: {} {}",
            rule.id,
            rule.category,
            rule.reason.as_deref().unwrap_or_default()
        )
        .trim_end(),
    );
}

pub async fn rules(session: &Session<'_>, command: &Rules) -> Result<()> {
    let step = match command {
        Rules::List(page) => {
            return session.print_page(
                session.kith.rules(&session.reader().await?, &page.listing()).await?,
                describe,
            );
        }
        Rules::Add { category } => RuleStep::Create(NewRule { category: *category }),
        Rules::Delete { id } => RuleStep::Delete(*id),
        Rules::Sweep => {
            let learned = session.kith.sweep(session.writer().await?.space).await?;
            return session.print(&serde_json::json!({ "learned": learned }), |lines, _| {
                lines.add(format!("Rules learned: {}", learned.len()));
                learned.iter().for_each(|rule| describe(lines, rule));
            });
        }
    };
    let written = session.kith.write(&session.writer().await?, None, Command::Rule(step)).await?;
    session.print(&written.body, |lines, written| {
        if let Written::Rule(rule) = written {
            describe(lines, rule);
        }
    })
}
