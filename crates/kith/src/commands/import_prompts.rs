//! The questions that `kith import` asks at a terminal. Without a terminal it asks nothing, and the
//! defaults apply.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Result, bail};
use clap::Args;
use kith_domain::{When, dates::Zone, limits, normalise};
use kith_service::{Caller, ImportRequest, Moment};
use kith_sources::{Mailbox, Survey};

use crate::{output::escape_for_terminal, session::Session};

/// Whether there is a user at a terminal to answer.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Prints a question on standard error, and returns the line that the user types.
fn ask(question: &str) -> Result<String> {
    eprint!("{} ", escape_for_terminal(question));
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        bail!("there was no answer, so nothing was imported");
    }
    Ok(answer.trim().to_owned())
}

// The flags for reaching a mailbox. None of them is stored, so `kith import resume` takes them too.
#[derive(Args)]
pub struct LoginArgs {
    /// Log in to IMAP by OAuth, with the access token that this shell command prints; it is run for each connection
    #[arg(long, env = "KITH_IMAP_TOKEN_COMMAND", hide_env_values = true, value_name = "COMMAND")]
    token_command: Option<String>,
    /// Trust the IMAP server's self-signed certificate, or its private authority, in this PEM file
    #[arg(long, env = "KITH_IMAP_CERTIFICATE", value_name = "FILE")]
    certificate: Option<PathBuf>,
}

/// Parses an IMAP URL. Unless there is a token command, the password comes from the URL, or else
/// from `KITH_IMAP_PASSWORD`, or else from a prompt.
pub fn login(url: &str, args: &LoginArgs) -> Result<Mailbox> {
    let mut mailbox = Mailbox::parse(url)?;
    mailbox.certificate = args.certificate.clone();
    mailbox.token_command = args.token_command.clone().filter(|command| !command.is_empty());
    mailbox.password = mailbox.password.or(std::env::var("KITH_IMAP_PASSWORD").ok());
    if mailbox.password.is_none() && mailbox.token_command.is_none() && can_ask() {
        mailbox.password = Some(rpassword::prompt_password(format!(
            "Password for {}: ",
            escape_for_terminal(mailbox.url())
        ))?);
    }
    Ok(mailbox)
}

/// Asks for the owner's addresses and the range of dates, as far as the flags left them open.
pub async fn complete_options(
    session: &Session<'_>,
    caller: &Caller,
    options: &mut ImportRequest,
    survey: &Survey,
) -> Result<()> {
    let owner = session.kith.people.owner(caller, &Moment::now(caller.ceiling)).await?.body;
    let known = Vec::from_iter(owner.addresses.into_iter().map(|own| own.value));
    ask_own_addresses(options, survey, &known)?;
    ask_date_range(options, survey)
}

/// Asks which addresses are the owner's, and puts them in `options.me`. `known` are the addresses
/// that the owner already has.
///
/// Nothing is asked if `--me` was given, if the input has no mail, or if the owner has addresses
/// and they include every sender of the sent mail.
fn ask_own_addresses(options: &mut ImportRequest, survey: &Survey, known: &[String]) -> Result<()> {
    let senders = survey.senders();
    let is_known = |address: &String| known.iter().any(|own| own.eq_ignore_ascii_case(address));
    if !options.me.is_empty()
        || survey.mails == 0
        || (!known.is_empty() && senders.iter().all(is_known))
    {
        return Ok(());
    }
    if !can_ask() {
        match senders.is_empty() {
            true => eprintln!(
                "No mail is filed as sent, so Kith cannot tell which is yours, and nobody joins. Run this again with --me ADDRESS."
            ),
            false => eprintln!(
                "Taking the senders of the sent mail as your addresses: {}. --me ADDRESS overrides that.",
                escape_for_terminal(&senders.join(", "))
            ),
        }
        return Ok(());
    }
    let proposed =
        if senders.is_empty() { Vec::from_iter(survey.likeliest_owner()) } else { senders };
    while options.me.is_empty() {
        let answer = ask(&match proposed.is_empty() {
            true => "Which addresses are yours?".to_owned(),
            false => format!(
                "This looks like the mail of {}. Press Enter if so, or type your addresses:",
                proposed.join(", ")
            ),
        })?;
        let typed: Vec<String> = answer
            .split([',', ' ', ';', '<', '>'])
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        if ["", "y", "yes"].contains(&answer.to_lowercase().as_str()) {
            options.me = proposed.clone();
        } else if typed.iter().all(|address| normalise::contact(address, None).is_some()) {
            options.me = typed;
        } else {
            eprintln!("Type your own addresses, such as me@example.org, with commas between them.");
        }
    }
    Ok(())
}

/// Asks from which date to import, unless a flag has already said so.
fn ask_date_range(options: &mut ImportRequest, survey: &Survey) -> Result<()> {
    let has_no_range = !options.all && options.since.is_none() && options.until.is_none();
    let Some((first, last)) = survey.span.filter(|_| has_no_range && can_ask()) else {
        return Ok(());
    };
    let first = first.day();
    let last = last.day();
    let days = limits::DEFAULT_IMPORT_DAYS;
    loop {
        let question = format!(
            "The messages run from {first} to {last}. Type `all`, `recent` for the last {days} days, or the first date to import:"
        );
        match ask(&question)?.to_lowercase().as_str() {
            "all" | "a" => options.all = true,
            "recent" | "r" => {}
            date if When::parse("since", date, Zone::UTC).is_ok() => {
                options.since = Some(date.to_owned())
            }
            _ => {
                eprintln!("A date is written as 2024, 2024-06 or 2024-06-15.");
                continue;
            }
        }
        return Ok(());
    }
}
