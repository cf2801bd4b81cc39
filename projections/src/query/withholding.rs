//! The words that an erasure takes out of search, in the messages that it leaves.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Record,
    erasure::{Needle, Node, Plan},
    record::{Role, Roots, Source, TargetKind, Withholding},
};
use kith_log::Result;
use kith_recall::{text::Span, withholding::sentences_about};

use super::naming::labels;
use crate::Reader;

/// Messages whose text is held at once.
const MESSAGES_AT_ONCE: usize = 500;

/// What the erased records pointed to in one message.
#[derive(Default)]
struct Pointers {
    spans: Vec<Span>,
    /// Something cited the message as a whole.
    is_cited_whole: bool,
    /// A forgotten person wrote it.
    is_theirs: bool,
    /// How many of its recipients are forgotten.
    recipients: usize,
}

/// The parts of a mail that it quotes or forwards from someone, going by whom it says they are from.
fn borrowed_from(source: &Source, needles: &[Needle]) -> Vec<Span> {
    let parts = source.message().into_iter().flat_map(|message| &message.form.passages);
    let theirs = parts.filter(|part| part.kind.is_borrowed()).filter(|part| {
        let words = source.text.get(part.start..part.end).unwrap_or_default();
        let attribution = part.author.as_deref().unwrap_or(words);
        needles.iter().any(|needle| needle.is_in(attribution))
    });
    theirs.map(|part| part.start..part.end).collect()
}

impl Reader {
    /// The reader must be the one that made the plan.
    pub async fn withholdings(&mut self, roots: &Roots, plan: &Plan) -> Result<Vec<Withholding>> {
        if !roots.leaves_messages() {
            return Ok(Vec::new());
        }
        let pointers = self.pointers(plan).await?;
        if roots.kind == TargetKind::Person {
            return self.words_about(&roots.records, plan, pointers).await;
        }
        let withholding = |(source, pointed): (Id, Pointers)| match pointed.spans.is_empty() {
            true => Withholding::new(
                source,
                pointed.is_cited_whole.then_some(Withholding::WHOLE_MESSAGE),
            ),
            false => Withholding::new(source, pointed.spans),
        };
        Ok(pointers.into_iter().map(withholding).collect())
    }

    /// What the mentions and citations that are erased point to, for each source that stays.
    async fn pointers(&mut self, plan: &Plan) -> Result<BTreeMap<Id, Pointers>> {
        let points = |node: &&Node| matches!(node.kind, Kind::Mention | Kind::Evidence);
        let erased = plan.erased().filter(points).copied().collect_vec();
        let mut pointers: BTreeMap<Id, Pointers> = BTreeMap::new();
        for revision in self.contents(&erased).await? {
            match &revision.record {
                Record::Mention(mention) => {
                    let pointed = pointers.entry(mention.source).or_default();
                    pointed.spans.push(mention.start..mention.end);
                    pointed.is_theirs |= mention.role == Role::Sender;
                    pointed.recipients += usize::from(mention.role == Role::Recipient);
                }
                Record::Evidence(cited) if cited.start == cited.end => {
                    pointers.entry(cited.source).or_default().is_cited_whole = true;
                }
                Record::Evidence(cited) => {
                    pointers.entry(cited.source).or_default().spans.push(cited.start..cited.end);
                }
                _ => {}
            }
        }
        pointers.retain(|source, _| !plan.has_reached(*source));
        Ok(pointers)
    }

    /// All of what forgotten people wrote, or were alone in receiving, and elsewhere the sentences
    /// about them.
    async fn words_about(
        &mut self,
        people: &[Id],
        plan: &Plan,
        mut pointers: BTreeMap<Id, Pointers>,
    ) -> Result<Vec<Withholding>> {
        let unmistakable = self.needles(people, Needle::unmistakable).await?;
        let whole_names = self.needles(people, Needle::of).await?;
        let theirs = self
            .resolve(|renderer| people.iter().flat_map(|id| labels(renderer, *id)).collect_vec())
            .await?;
        let where_linked = unmistakable
            .iter()
            .cloned()
            .chain(theirs.iter().flat_map(Needle::words_of))
            .collect_vec();
        let linked: HashSet<Id> = pointers.keys().copied().collect();
        let offered = plan.surroundings.offered.iter().copied();
        let touched = plan
            .spared()
            .chain(offered)
            .filter(|id| !plan.has_reached(*id))
            .chain(linked.iter().copied());
        let mut messages = self.nodes(&touched.unique().collect_vec()).await?;
        messages.retain(|(node, _)| node.kind == Kind::Source && node.is_latest);
        let mut withholdings = Vec::new();
        for some in messages.chunks(MESSAGES_AT_ONCE) {
            let some = some.iter().map(|(node, _)| *node).collect_vec();
            let mentions =
                self.dependents(&some.iter().map(|node| node.record).collect_vec()).await?;
            let stays = |node: &Node| {
                node.kind == Kind::Mention && node.is_latest && !plan.has_reached(node.record)
            };
            let shared: HashSet<Id> = mentions
                .iter()
                .filter(|(node, _)| stays(node))
                .map(|(_, source)| *source)
                .collect();
            for revision in self.contents(&some).await? {
                let Some(source) = Entry::<Source>::of(&revision) else { continue };
                let is_about_them = linked.contains(&source.id())
                    || unmistakable.iter().any(|needle| needle.is_in(&source.text));
                let needles = if is_about_them { &where_linked } else { &unmistakable };
                let pointed = pointers.remove(&source.id()).unwrap_or_default();
                let went_only_to_them = pointed.recipients > 0 && !shared.contains(&source.id());
                let speaker = source.message().and_then(|message| message.form.speaker.as_deref());
                let is_speaker =
                    speaker.is_some_and(|name| whole_names.iter().any(|needle| needle.is_in(name)));
                let spans = match pointed.is_theirs || went_only_to_them || is_speaker {
                    true => vec![Withholding::WHOLE_MESSAGE],
                    false => [
                        sentences_about(&source.text, &pointed.spans, needles),
                        borrowed_from(&source, &unmistakable),
                    ]
                    .concat(),
                };
                withholdings.push(Withholding::new(source.id(), spans));
            }
        }
        Ok(withholdings)
    }
}
