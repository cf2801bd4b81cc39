//! `kith token`: creates, lists and revokes tokens, grants them other spaces, and makes sign-in
//! links.

use anyhow::Result;
use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use kith_domain::{ActorKind, Scope, Sensitivity};
use kith_service::{Grant, NewToken};
use serde_json::json;

use crate::session::Session;

#[derive(Subcommand)]
pub enum Command {
    /// Create a token, and the space if it is new. Prints the token alone, this once
    Create {
        /// Whose word its writes are
        #[arg(long, default_value = "owner")]
        #[arg(value_parser = PossibleValuesParser::new(["owner", "agent"]).try_map(|kind| kind.parse::<ActorKind>()))]
        actor: ActorKind,
        /// Any of people.read, people.write, sources.read and audit [default: all]
        #[arg(long, value_delimiter = ',', num_args = 1..)]
        scopes: Vec<Scope>,
        /// The most sensitive records that it sees: public, internal, sensitive or restricted
        #[arg(long, default_value = "restricted")]
        ceiling: Sensitivity,
    },
    /// Print a one-time link that signs a browser in as the owner, and create the space if it is new
    Link {
        /// Where browsers reach the server
        #[arg(long, default_value = "http://127.0.0.1:7410")]
        url: String,
    },
    /// Let a token pick --space with the Kith-Space header, and create the space if it is new
    Grant {
        /// Its id, or the token itself
        token: String,
        #[arg(long, value_delimiter = ',', num_args = 1.., default_value = "people.read,people.write")]
        scopes: Vec<Scope>,
        #[arg(long, default_value = "sensitive")]
        ceiling: Sensitivity,
        /// Let this human decide promotions into the space, see its rooms, and erase it
        #[arg(long)]
        governs: bool,
    },
    /// Take a token's grant to --space away
    Ungrant {
        /// Its id, or the token itself
        token: String,
    },
    /// List the tokens of one space, or of all
    List,
    /// Revoke a token, from its next request on
    Revoke {
        /// Its id, or the token itself
        token: String,
    },
}

/// Runs a `kith token` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    match command {
        Command::Create { actor, scopes, ceiling } => {
            let scopes =
                if scopes.is_empty() { NewToken::default().scopes } else { scopes.clone() };
            let new = NewToken { actor: *actor, scopes, ceiling: *ceiling };
            let (id, token) =
                session.kith.access.create_token(&session.named_space()?, &new).await?;
            session.print(&json!({ "id": id, "token": token }), |lines, _| lines.add(&token))
        }
        Command::Grant { token, scopes, ceiling, governs } => {
            set_grant(
                session,
                token,
                Some(&Grant { scopes: scopes.clone(), ceiling: *ceiling, governs: *governs }),
            )
            .await
        }
        Command::Link { url } => {
            let link = sign_in_link(
                session,
                url,
                session.kith.access.ensure_space(&session.named_space()?).await?,
            )
            .await?;
            session.print(&json!({ "link": link }), |lines, _| lines.add(&link))
        }
        Command::Ungrant { token } => set_grant(session, token, None).await,
        Command::List => {
            let tokens = session.kith.access.tokens(session.chosen_space().await?).await?;
            session.print(&tokens, |lines, tokens| {
                for token in tokens {
                    let space = token.space.as_deref().unwrap_or("(erased)");
                    let revoked = if token.revoked_at.is_some() { "  revoked" } else { "" };
                    let id = token.id;
                    let actor = &token.actor;
                    let ceiling = &token.ceiling;
                    lines.add(format!(
                        "{id}  {space}  {actor}  {ceiling}  {}{revoked}",
                        token.scopes.join(",")
                    ));
                    token.grants.iter().for_each(|space| lines.add(format!("    also {space}")));
                }
            })
        }
        Command::Revoke { token } => {
            let id = session.kith.access.revoke_token(session.chosen_space().await?, token).await?;
            session.print(&json!({ "revoked": id }), |lines, _| lines.add(format!("Revoked {id}")))
        }
    }
}

/// Gives a token a grant to the space that `--space` names, or with `None` takes it away. Then
/// prints the spaces that the token can reach.
async fn set_grant(session: &Session<'_>, token: &str, grant: Option<&Grant>) -> Result<()> {
    let id = session.kith.access.grant(token, &session.named_space()?, grant).await?;
    session.print(&session.kith.access.reachable(id).await?, |lines, spaces| {
        for reachable in spaces {
            let space = reachable.space.as_deref().unwrap_or("(erased)");
            let right = if reachable.governs { "  governs" } else { "" };
            lines.add(format!(
                "{space}  {}  {}{right}",
                reachable.ceiling,
                reachable.scopes.join(",")
            ));
        }
    })
}

/// Makes a one-time link that signs a browser in to a space. The code is in the URL's fragment,
/// which a browser does not send, so it reaches no server's log.
pub async fn sign_in_link(
    session: &Session<'_>,
    url: &str,
    space: kith_domain::Id,
) -> Result<String> {
    Ok(format!(
        "{}/#link={}",
        url.trim_end_matches('/'),
        session.kith.access.sign_in_code(space).await?
    ))
}
