//! What forgetting a person removes besides their dependents: their messages, and the text that
//! names them without being linked to them.
//!
//! Only a name or an address that can mean nobody else makes text go. Text that merely may name
//! them is offered to the owner, by `offers.rs`.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Revision,
    erasure::{NamePattern, Node, Plan, names_them},
    record::{Evidence, Provenance, Roots, Source},
};
use kith_log::Result;

use super::offers::{self, Candidates};
use crate::{Reader, query::graph::RECORDS_AT_ONCE};

/// Whether an erasure repeats a receipt of Kith's first release, which has no choices. It must
/// reach as far as it did then, when a name of one word or the name of a folder also took a
/// message.
fn is_from_first_release(roots: &Roots) -> bool {
    roots.choices.is_none()
}

/// The kinds of record whose text is searched for the person's names, in order to erase it.
fn kinds_to_search(roots: &Roots) -> Vec<Kind> {
    let mut kinds = vec![
        Kind::Source,
        Kind::Summary,
        Kind::Evidence,
        Kind::Dossier,
        Kind::Mention,
        Kind::Operation,
    ];
    if is_from_first_release(roots) {
        kinds.extend([Kind::Delivery, Kind::Import]);
    } else if roots.with_sources {
        kinds.push(Kind::Assertion);
    }
    kinds
}

impl Reader {
    /// Adds to a plan the messages of the people in `roots`, and the text that names them. The
    /// messages go if the erasure is `with_sources`, and are spared otherwise.
    pub(super) async fn plan_person_texts(&mut self, plan: &mut Plan, roots: &Roots) -> Result<()> {
        let people = &roots.records;
        let dependents = self.dependents(people).await?;
        let mut messages = self.messages_linked(&dependents).await?;
        self.withdraw_cards(plan, people, &messages).await?;
        let needle_of =
            if is_from_first_release(roots) { NamePattern::of } else { NamePattern::unmistakable };
        let sure_names = self.unshared_patterns(people, needle_of).await?;
        let possible_names = self.resolve(|renderer| renderer.view.possible_names(people)).await?;

        // One search finds both what is erased here and what is offered afterwards.
        let kinds = kinds_to_search(roots);
        let all_kinds = [&kinds[..], &offers::TEXT_KINDS, &offers::LABEL_KINDS].concat();
        let all_names = [&sure_names[..], &possible_names].concat();
        let all_hits = self.nodes_with_words(&all_kinds, &all_names).await?;

        // A record that is or was linked to them is dealt with by that link, and may since have
        // been moved to someone else. A mention is the exception: it goes if its latest revision
        // has their name and is resolved to nobody.
        let linked: HashSet<Id> = dependents.iter().map(|(node, _)| node.record).collect();
        let mut hits =
            all_hits.iter().filter(|hit| kinds.contains(&hit.kind)).copied().collect_vec();
        hits.retain(|hit| match hit.kind {
            Kind::Mention => hit.is_latest,
            _ => !linked.contains(&hit.record),
        });
        for batch in hits.chunks(RECORDS_AT_ONCE) {
            for (node, revision) in batch.iter().zip(self.contents(batch).await?) {
                if names_them(&revision.record, &sure_names) {
                    messages.extend(self.plan_text(plan, roots, *node, &revision, &linked).await?);
                }
            }
        }

        for message in messages.iter().copied() {
            if roots.with_sources { plan.withdraw(message.record) } else { plan.spare(message) }
        }
        let Some(choices) = &roots.choices else { return Ok(()) };
        let candidates = Candidates { patterns: possible_names, hits: all_hits, messages };
        self.plan_offers(plan, choices, candidates).await
    }

    /// Decides what becomes of one revision that names the person, and returns the messages that it
    /// shows to be about them. `linked` holds the records that depend on the person, or once did.
    async fn plan_text(
        &mut self,
        plan: &mut Plan,
        roots: &Roots,
        node: Node,
        revision: &Revision,
        linked: &HashSet<Id>,
    ) -> Result<Vec<Node>> {
        let supports_linked_record = Entry::<Evidence>::of(revision)
            .is_some_and(|evidence| linked.contains(&evidence.subject));
        match Entry::<Source>::of(revision).map(|source| &source.body.provenance) {
            Some(Provenance::Message(_)) => return Ok(vec![node]),
            // The text of a direct write always goes if it wrote an interaction, as the summary
            // does. If it wrote a claim, it goes only in an erasure that takes sources.
            Some(Provenance::Direct { about }) => {
                let subject = self.nodes(about.get(..1).unwrap_or_default()).await?;
                match subject.first().map(|(subject, _)| subject.kind) {
                    Some(Kind::Interaction) => plan.reach(node.record),
                    Some(Kind::Assertion) if roots.with_sources => plan.reach(node.record),
                    _ => plan.spare(node),
                }
            }
            // A quotation shares the fate of the linked record that it supports.
            None if supports_linked_record => {}
            // The name of a folder, or a Message-ID, counts as a part of its message.
            None if node.kind == Kind::Delivery => {
                return self.messages_behind(&[node.record]).await;
            }
            // A claim is not erased for what an earlier revision of it said.
            None if node.kind == Kind::Assertion && !node.is_latest => {}
            None => plan.reach(node.record),
        }
        Ok(Vec::new())
    }
}
