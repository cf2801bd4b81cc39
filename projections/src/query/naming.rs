//! The part of an erasure's reach that no link shows: text that names a person, and messages
//! that are known only by their prints.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Position,
    erasure::{Needle, Plan, Secret, names_them},
    normalise,
    record::{
        Evidence, Fingerprint, Identifier, IdentifierKind, Label, Organization, Origin, OriginKind,
        Person, Provenance, Roots, Source, Status,
    },
};
use kith_log::{Result, read};

use super::{
    graph::AT_ONCE,
    offers::{self, Candidates},
    reach::records,
};
use crate::{Reader, answer::Renderer};

/// The labels that someone or something goes by.
pub(super) fn labels(renderer: &Renderer, holder: Id) -> Vec<Label> {
    let state = renderer.view.state;
    // An address that was given up may be anyone's by now.
    let is_theirs = |held: &Entry<Identifier>| {
        held.status == Status::Active && !(held.label.kind.is_contact() && held.period.to.is_some())
    };
    let held = state.referrers::<Identifier>(holder);
    let shown = state.get::<Person>(holder).filter(|person| {
        let is_stand_in = |held: &Entry<Identifier>| {
            held.label.kind != IdentifierKind::Name
                && held.label.value.contains(&person.display_name)
        };
        !held.iter().any(is_stand_in)
    });
    let shown = shown.and_then(|person| {
        normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
    });
    let company = state.get::<Organization>(holder).map(|organization| organization.name.clone());
    held.into_iter()
        .filter(is_theirs)
        .map(|held| held.label.clone())
        .chain(shown)
        .chain(company)
        .collect()
}

impl Reader {
    /// The names and addresses that point to these people, and not to the owner or anyone else. `needle_of`
    /// says which labels count.
    pub(super) async fn needles(
        &mut self,
        people: &[Id],
        needle_of: fn(&Label) -> Option<Needle>,
    ) -> Result<Vec<Needle>> {
        let mut needles = BTreeSet::new();
        for label in self
            .resolve(|renderer| people.iter().flat_map(|id| labels(renderer, *id)).collect_vec())
            .await?
        {
            let Some(needle) = needle_of(&label) else { continue };
            let search = match Needle::of(&label) {
                Some(Needle::Number(last_digits)) => last_digits,
                _ => label.value.clone(),
            };
            let similar = self.holders_matching(Some(&search), |id| id).await?.unwrap_or_default();
            let is_shared = self.resolve(|renderer| {
                let others = similar
                    .iter()
                    .filter(|id| !people.contains(id))
                    .flat_map(|id| labels(renderer, *id));
                let owner = renderer.view.state.owner().into_iter().map(|owner| owner.body);
                let own = owner.flat_map(|owner| {
                    owner.names.iter().chain(owner.addresses.iter().map(|own| &own.label))
                });
                others.chain(own.cloned()).filter(|other| needle.is_in(&other.value)).count() > 0
            });
            if !is_shared.await? {
                needles.insert(needle);
            }
        }
        Ok(needles.into_iter().collect())
    }

    /// Adds a person's messages, and the text that names them without a link.
    pub(super) async fn add_texts(&mut self, plan: &mut Plan, roots: &Roots) -> Result<()> {
        let theirs = self.dependents(&roots.records).await?;
        let mut messages = self.messages_linked(&theirs).await?;
        let is_first_release = roots.choices.is_none();
        let needle_of = if is_first_release { Needle::of } else { Needle::unmistakable };
        let needles = self.needles(&roots.records, needle_of).await?;
        let mut kinds = vec![
            Kind::Source,
            Kind::Summary,
            Kind::Evidence,
            Kind::Dossier,
            Kind::Mention,
            Kind::Operation,
        ];
        kinds.extend([Kind::Delivery, Kind::Import].into_iter().filter(|_| is_first_release));
        kinds.extend((!is_first_release && roots.with_sources).then_some(Kind::Assertion));
        let possible =
            self.resolve(|renderer| renderer.view.possible_names(&roots.records)).await?;
        let all_kinds = [&kinds[..], &offers::WORDS, &offers::LABELS].concat();
        let found = self.containing(&all_kinds, &[&needles[..], &possible].concat()).await?;
        let mut hits = found.iter().filter(|hit| kinds.contains(&hit.kind)).copied().collect_vec();
        // Whatever is linked to them is dealt with by its links, and may have been moved away.
        let linked: HashSet<Id> = theirs.iter().map(|(node, _)| node.record).collect();
        // A mention counts by its latest revision alone: it is a hit only while it is nobody's.
        hits.retain(|hit| {
            if hit.kind == Kind::Mention { hit.is_latest } else { !linked.contains(&hit.record) }
        });
        for some in hits.chunks(AT_ONCE) {
            for (node, revision) in some.iter().zip(self.contents(some).await?) {
                match Entry::<Source>::of(&revision).map(|source| &source.body.provenance) {
                    _ if !names_them(&revision.record, &needles) => {}
                    Some(Provenance::Message(_)) => messages.push(*node),
                    // The words of a direct write: a summary's go with it, and a claim's only with sources.
                    Some(Provenance::Direct { about }) => {
                        let subject = self.nodes(about.get(..1).unwrap_or_default()).await?;
                        match subject.first().map(|(subject, _)| subject.kind) {
                            Some(Kind::Interaction) => plan.reach(node.record),
                            Some(Kind::Assertion) if roots.with_sources => plan.reach(node.record),
                            _ => plan.spare(*node),
                        }
                    }
                    None if Entry::<Evidence>::of(&revision)
                        .is_some_and(|link| linked.contains(&link.subject)) => {}
                    // A folder's name or a Message-ID is part of its message.
                    None if node.kind == Kind::Delivery => {
                        messages.extend(self.messages_behind(&[node.record]).await?)
                    }
                    None if node.kind == Kind::Assertion && !node.is_latest => {}
                    None => plan.reach(node.record),
                }
            }
        }
        for message in messages.iter().copied() {
            if roots.with_sources { plan.withdraw(message.record) } else { plan.spare(message) }
        }
        let Some(choices) = &roots.choices else { return Ok(()) };
        let candidates = Candidates { needles: possible, hits: found, messages };
        self.add_choices(plan, choices, candidates).await
    }

    /// Whether anything written after a position names these people, or shares a name with them.
    pub async fn is_named_since(&mut self, people: &[Id], mut after: Position) -> Result<bool> {
        let theirs = self
            .resolve(|renderer| people.iter().flat_map(|id| labels(renderer, *id)).collect_vec())
            .await?;
        let all = theirs.iter().filter_map(Needle::of).collect_vec();
        let telling = self.needles(people, Needle::unmistakable).await?;
        loop {
            let events =
                read::range(&mut self.tx, self.cut.space, (after, self.cut.position), read::CHUNK)
                    .await?;
            let Some(last) = events.last() else { return Ok(false) };
            after = last.envelope.position;
            for revision in events.iter().filter_map(|event| event.revision().ok().flatten()) {
                let is_namesake = |held: Entry<Identifier>| {
                    all.iter().any(|needle| needle.is_in(&held.label.value))
                };
                if names_them(&revision.record, &telling)
                    || Entry::of(&revision).is_some_and(is_namesake)
                {
                    return Ok(true);
                }
            }
        }
    }

    /// The stored messages whose prints are among some. This reads every message of the space.
    pub async fn messages_among(
        &mut self,
        prints: &[Fingerprint],
        secret: Secret,
    ) -> Result<Vec<Id>> {
        let prints: BTreeSet<&Fingerprint> = prints.iter().collect();
        let origins = self.resolve(|renderer| {
            let kinds = [OriginKind::Conversation, OriginKind::Account].into_iter();
            kinds
                .flat_map(|kind| renderer.view.state.keyed::<Origin>(Origin::list_key(kind)))
                .map(|found| found.id())
                .collect_vec()
        });
        let origins = origins.await?;
        let held = self.dependents(&origins).await?;
        let mut messages = self.messages_behind(&records(&held, &[Kind::Delivery])).await?;
        messages.extend(
            held.into_iter().map(|(node, _)| node).filter(|node| node.kind == Kind::Source),
        );
        let mut found = Vec::new();
        for some in messages.chunks(AT_ONCE) {
            let stored = self.contents(some).await?.into_iter();
            let known = stored.filter(|one| {
                secret.of_blanked(&one.record, false).is_some_and(|print| prints.contains(&print))
            });
            found.extend(known.map(|message| message.id));
        }
        Ok(found)
    }
}
