//! Turning a caller's options into the record of a new import.
//!
//! The record's order has every default filled in, so that a later run takes the same messages.

use itertools::Itertools;
use kith_domain::{
    Refusal,
    identity::display_form,
    limits, normalise,
    record::{Channel, Import, Input, Order, Owner, Stage, Tally},
};
use kith_sources::{Catalog, Mailbox, Survey};

use super::{
    Imports, date_range::DateRange, filters::FilterHasher, request::ImportOptions,
    selection::select,
};
use crate::{Caller, Result, validation::check_item_count};

impl Imports {
    /// Makes the record of the import that some options ask for, with the counts that its preview shows.
    pub(super) async fn plan_import(
        &self,
        caller: &Caller,
        inputs: Vec<Input>,
        catalog: &Catalog,
        options: &ImportOptions,
    ) -> Result<Import> {
        let owner = self.store.owner_record(caller.space).await?;
        let survey = &catalog.survey;
        let hasher = FilterHasher { keys: &self.store.keys, country: owner.country.as_deref() };
        check_lists(options, owner.country.as_deref())?;
        let range = DateRange::of(options, survey.span.is_some(), self.store.now().await?)?;
        let mut only = Vec::new();
        for filter in &options.with {
            let addresses = self.addresses_for(caller, filter).await?;
            only.extend(addresses.iter().map(|address| hasher.hash(address)));
        }
        let me = if options.me.is_empty() { survey.senders() } else { options.me.clone() };
        let own_addresses = own_addresses(&me, &owner);
        let default_account = default_account(survey, &own_addresses, &inputs);
        let names = me.iter().flat_map(|address| survey.names_of(address));
        let order = Order {
            inputs,
            account: options.account.clone().or(default_account),
            names: names.map(|name| display_form(&name)).unique().collect(),
            me,
            since: range.since,
            until: range.until,
            only,
            excluded: options.exclude.iter().map(|filter| hasher.hash(filter)).collect(),
            max_records: options.max_records,
        };
        let tally = select(catalog, &order, hasher)?.tally;
        Ok(Import {
            warnings: warnings(survey, &own_addresses, &order, &tally),
            tally,
            added: Vec::new(),
            order,
            stage: if options.preview { Stage::Preview } else { Stage::Queued },
            origin: None,
            span: survey.span,
            channels: survey.channels.iter().copied().collect(),
            failures: catalog.failures.clone(),
            problem: None,
        })
    }
}

/// Refuses a list that is too long, and an item of `me` that is neither an address nor a number.
fn check_lists(options: &ImportOptions, country: Option<&str>) -> Result<(), Refusal> {
    check_item_count("me", options.me.len(), limits::IDENTIFIERS)?;
    check_item_count("exclude", options.exclude.len(), limits::IDENTIFIERS)?;
    check_item_count("with", options.with.len(), limits::IDENTIFIERS)?;
    if options.me.iter().any(|address| normalise::contact(address, country).is_none()) {
        return Err(Refusal::invalid("me", "must be mail addresses or phone numbers"));
    }
    Ok(())
}

/// The owner's addresses for this import, followed by those that were stored before.
fn own_addresses(me: &[String], owner: &Owner) -> Vec<String> {
    let stored = owner.addresses.iter().map(|address| &address.label.value);
    me.iter().chain(stored).cloned().collect()
}

/// The account that messages are filed under if the caller names none. For mail it is the owner's first
/// address, or else the IMAP user, or else "mail". For text messages it is "sms", and chats have none.
fn default_account(survey: &Survey, own_addresses: &[String], inputs: &[Input]) -> Option<String> {
    if survey.mails == 0 {
        return survey.channels.contains(&Channel::Sms).then(|| "sms".into());
    }
    let imap_user = inputs.iter().find_map(|input| match input {
        Input::Imap(url) => Some(Mailbox::parse(url).ok()?.user()),
        _ => None,
    });
    Some(own_addresses.first().cloned().or(imap_user).unwrap_or("mail".into()))
}

/// Says what suggests that the options are not the ones that the owner meant.
fn warnings(
    survey: &Survey,
    own_addresses: &[String],
    order: &Order,
    tally: &Tally,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if survey.mails > 0 && !own_addresses.iter().any(|address| survey.has_written(address)) {
        warnings.push(
            "None of the mail is from an address of yours, so nobody joins. Give yours as `me`.",
        );
    }
    if !order.excluded.is_empty() && tally.excluded == 0 {
        warnings.push("What you asked to exclude matches no message.");
    }
    warnings.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mail_is_filed_under_the_owners_first_address() {
        let addresses = ["ana@example.com".to_owned(), "ana@example.org".to_owned()];
        for (mails, channel, own_addresses, expected) in [
            (1, None, &addresses[..], Some("ana@example.com")),
            (1, Some(Channel::Sms), &[], Some("mail")),
            (0, Some(Channel::Sms), &addresses[..], Some("sms")),
            (0, None, &addresses[..], None),
        ] {
            let mut survey = Survey::default();
            survey.mails = mails;
            survey.channels.extend(channel);
            assert_eq!(default_account(&survey, own_addresses, &[]).as_deref(), expected);
        }
    }
}
