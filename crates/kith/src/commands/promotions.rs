//! `kith promotions`: proposes and decides the copying of a memory from one space to another.

use anyhow::Result;
use clap::Subcommand;
use kith_domain::{
    Id,
    command::{NewPromotion, PromotionDecision, PromotionVerdict},
};
use kith_projections::answer::Promotion;

use crate::{args::PageArgs, output::Lines, session::Session};

#[derive(Subcommand)]
pub enum Command {
    /// List the promotions into and out of a space
    List(PageArgs),
    /// Propose that a memory be copied to another space
    Propose {
        assertion: Id,
        /// The other space's name
        #[arg(long)]
        to: String,
        #[arg(long)]
        matter: Option<String>,
    },
    /// Approve or reject one in its target, or withdraw it in its origin
    Decide {
        id: Id,
        /// approve, reject or withdraw
        decision: PromotionVerdict,
    },
}

fn describe(lines: &mut Lines, promotion: &Promotion) {
    let space = promotion.space.as_deref().unwrap_or("(erased)");
    let words = promotion.statement.as_deref().unwrap_or_default();
    lines.add(
        format!("{}  {}  {} {space}  {words}", promotion.id, promotion.state, promotion.direction)
            .trim_end(),
    );
}

/// Runs a `kith promotions` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    let kith = &session.kith;
    let written = match command {
        Command::List(page) => {
            return session.print_page(
                kith.sharing.promotions(&session.reader().await?, &page.listing(), None).await?,
                describe,
            );
        }
        Command::Propose { assertion, to, matter } => {
            let new = NewPromotion {
                assertion_id: *assertion,
                target: to.clone(),
                matter: matter.clone(),
            };
            kith.sharing.propose_promotion(&session.writer().await?, None, new).await?
        }
        Command::Decide { id, decision } => {
            let request = PromotionDecision {
                decision: *decision,
                subject: None,
                matter: None,
                sensitivity: None,
            };
            kith.sharing.decide_promotion(&session.writer().await?, None, *id, request).await?
        }
    };
    session.print(&written.body, describe)
}
