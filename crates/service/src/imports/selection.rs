//! Turning options into an order, and an order into the messages that it takes.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Id, Instant, Refusal,
    identity::display_form,
    limits, normalise,
    record::{Channel, Import, Input, Order, Stage, Tally, Verification},
};
use kith_sources::{Catalog, Entry, Mailbox, Message, Skip};

use super::{ImportOptions, Imports};
use crate::{Caller, Result, validation::check_item_count};

impl Imports {
    /// A keyed hash of an address, a number, an `@domain` or a folder.
    fn tag(&self, text: &str, country: Option<&str>) -> String {
        let text = text.trim_start_matches('@').trim_end_matches(".mbox");
        let plain = normalise::contact(text, country)
            .map_or_else(|| normalise::name(text), |label| label.normalised);
        hex::encode(&self.store.keys.hash("import filter", &[plain.as_bytes()])[..16])
    }

    fn tags_of(&self, message: &Message, country: Option<&str>) -> HashSet<String> {
        let addresses = message.parties().flat_map(|party| {
            let domain = party.address.split_once('@').map_or("", |(_, domain)| domain);
            let above = domain.match_indices('.').map(|(dot, _)| &domain[dot + 1..]);
            [&party.address, domain].into_iter().chain(above)
        });
        let folders =
            message.folders.iter().flat_map(|folder| folder.split(['/', '.']).chain([&folder[..]]));
        addresses
            .chain(folders)
            .filter(|text| !text.is_empty())
            .map(|text| self.tag(text, country))
            .collect()
    }

    /// The addresses that a filter stands for. A person's are those that are confirmed or observed.
    async fn addresses_for(&self, caller: &Caller, wanted: &str) -> Result<Vec<String>> {
        let Ok(person) = wanted.parse::<Id>() else {
            let problem = "must be mail addresses, @domains, phone numbers or ids of people";
            let is_usable = wanted.starts_with('@') || normalise::contact(wanted, None).is_some();
            return Ok(is_usable
                .then(|| vec![wanted.to_owned()])
                .ok_or(Refusal::invalid("with", problem))?);
        };
        let mut reader = self.store.reader_now(caller).await?;
        let person = reader
            .resolve(|renderer| renderer.identified_person(person))
            .await?
            .ok_or(Refusal::not_found("with"))?;
        let sure = person.identifiers.into_iter().filter(|held| {
            held.kind.is_contact() && held.verification >= Verification::ChannelObserved
        });
        let sure = Some(sure.map(|held| held.value).collect_vec()).filter(|sure| !sure.is_empty());
        Ok(sure
            .ok_or(Refusal::invalid("with", "names someone with no confirmed address or number"))?)
    }

    /// The import that some options ask for, with its preview counts.
    pub(super) async fn plan_import(
        &self,
        caller: &Caller,
        inputs: Vec<Input>,
        catalog: &Catalog,
        options: &ImportOptions,
    ) -> Result<Import> {
        let owner = self.store.owner_record(caller.space).await?;
        let survey = &catalog.survey;
        let country = owner.country.as_deref();
        for (field, list) in
            [("me", &options.me), ("exclude", &options.exclude), ("with", &options.with)]
        {
            check_item_count(field, list.len(), limits::IDENTIFIERS)?;
        }
        if options.me.iter().any(|address| normalise::contact(address, country).is_none()) {
            return Err(Refusal::invalid("me", "must be mail addresses or phone numbers").into());
        }
        let me = if options.me.is_empty() { survey.senders() } else { options.me.clone() };
        let known = owner.addresses.iter().map(|own| &own.label.value);
        let names = me
            .iter()
            .flat_map(|address| survey.names_of(address))
            .map(|name| display_form(&name))
            .unique()
            .collect();
        let login = inputs.iter().find_map(|input| {
            if let Input::Imap(url) = input { Mailbox::parse(url).ok() } else { None }
        });
        let usual = match survey.mails > 0 {
            true => me
                .iter()
                .chain(known)
                .next()
                .cloned()
                .or(login.map(|login| login.user()))
                .or(Some("mail".into())),
            false => survey.channels.contains(&Channel::Sms).then(|| "sms".into()),
        };
        let (since, until) = range(options, survey.span.is_some(), self.store.now().await?)?;
        let mut only = Vec::new();
        for wanted in &options.with {
            only.extend(
                self.addresses_for(caller, wanted)
                    .await?
                    .iter()
                    .map(|address| self.tag(address, country)),
            );
        }
        let excluded = options.exclude.iter().map(|text| self.tag(text, country)).collect();
        let account = options.account.clone().or(usual);
        let max_records = options.max_records;
        let order = Order { inputs, account, me, names, since, until, only, excluded, max_records };
        let tally = self.select(catalog, &order, country)?.1;
        let mut own = order.me.iter().chain(owner.addresses.iter().map(|own| &own.label.value));
        let warnings = [
            (
                survey.mails > 0 && !own.any(|address| survey.has_written(address)),
                "None of the mail is from an address of yours, so nobody joins. Give yours as `me`.",
            ),
            (
                !order.excluded.is_empty() && tally.excluded == 0,
                "What you asked to exclude matches no message.",
            ),
        ];
        Ok(Import {
            tally,
            warnings: warnings
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, text)| text.to_string())
                .collect(),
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

    /// The messages that an order takes, oldest first, and the counts of those that it leaves.
    pub(super) fn select(
        &self,
        catalog: &Catalog,
        order: &Order,
        country: Option<&str>,
    ) -> Result<(Vec<Entry>, Tally)> {
        let mut tally = Tally {
            read: catalog.entries.len() + catalog.failed,
            failed: catalog.failed,
            ..Tally::default()
        };
        let is_in_range = |at: Option<Instant>| {
            order.since.is_none_or(|since| at.is_some_and(|at| at >= since))
                && order.until.is_none_or(|until| at.is_some_and(|at| at < until))
        };
        let is_excluded = |entry: &Entry| -> Result<bool> {
            if order.only.is_empty() && order.excluded.is_empty() {
                return Ok(false);
            }
            let tags = self.tags_of(&catalog.headers(entry)?, country);
            let has = |wanted: &[String]| wanted.iter().any(|tag| tags.contains(tag));
            Ok(has(&order.excluded) || !(order.only.is_empty() || has(&order.only)))
        };
        let mut taken = Vec::new();
        let mut distinct = HashSet::new();
        for entry in &catalog.entries {
            if let Some(skip) = entry.skip {
                tally.bulk += 1;
                tally.drafts += usize::from(skip == Skip::Draft);
                tally.spam += usize::from(skip == Skip::Spam);
            } else if !is_in_range(entry.at) {
                tally.out_of_range += 1;
            } else if is_excluded(entry)? {
                tally.excluded += 1;
            } else if order.max_records.is_some_and(|most| distinct.len() >= most)
                && !distinct.contains(&entry.mark)
            {
                tally.over_cap += 1;
            } else {
                distinct.insert(entry.mark);
                taken.push(*entry);
            }
        }
        tally.out_of_range += tally.excluded + tally.over_cap;
        tally.selected = taken.len();
        tally.distinct = catalog.knows_copies().then_some(distinct.len());
        Ok((taken, tally))
    }
}

/// Input with no dates at all has no "last 90 days", and is taken whole.
fn range(
    options: &ImportOptions,
    is_dated: bool,
    now: Instant,
) -> Result<(Option<Instant>, Option<Instant>), Refusal> {
    let read = |field, text: &Option<String>| {
        let date = kith_domain::When::parse_optional(
            field,
            text.as_deref(),
            kith_domain::dates::Zone::UTC,
        )?;
        Ok::<_, Refusal>(date.map(|date| date.from))
    };
    match (read("since", &options.since)?, read("until", &options.until)?) {
        (None, None) if options.all || !is_dated => Ok((None, None)),
        (None, None) => Ok((now.minus_days(limits::DEFAULT_IMPORT_DAYS).day().parse().ok(), None)),
        _ if options.all => Err(Refusal::invalid("all", "cannot be given with a range")),
        (Some(since), Some(until)) if since >= until => {
            Err(Refusal::invalid("until", "must be after `since`"))
        }
        range => Ok(range),
    }
}
