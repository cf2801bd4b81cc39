//! Choosing the words that an erasure takes out of search.
//!
//! Removing a fact or forgetting a person can leave the original messages in place. Search would
//! then still find what was erased, so the spans of those messages that say it are *withheld*.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Record,
    erasure::{NamePattern, Node, Plan},
    record::{Role, Roots, Source, TargetKind, Withholding},
};
use kith_log::Result;
use kith_recall::{text::Span, withholding::sentences_about};

use crate::Reader;

/// The most messages whose text is held in memory at once.
const MESSAGES_AT_ONCE: usize = 500;

/// What the erased mentions and citations pointed to in one message that stays.
#[derive(Default)]
struct ErasedLinks {
    /// The words that they covered.
    spans: Vec<Span>,
    /// Whether one of them cited the message without quoting any words.
    cites_whole_message: bool,
    /// Whether one of them was the mention of the sender.
    includes_sender: bool,
    /// Whether one of them was the mention of a recipient.
    includes_recipient: bool,
}

/// The patterns by which the text about forgotten people is recognised.
struct ForgottenNames {
    /// The full names and addresses that can mean nobody else. They count in any message.
    unmistakable: Vec<NamePattern>,
    /// Those, and also each single word of their names. They count only in a message that is known
    /// to be about the people.
    possible: Vec<NamePattern>,
    /// Their whole names and addresses that nobody else has, even names of one word. They are
    /// compared with the name of a turn's speaker.
    as_speaker: Vec<NamePattern>,
}

impl ForgottenNames {
    /// The spans to withhold from one message.
    ///
    /// All of it is withheld if the forgotten people wrote it, or received it and no mention of
    /// anyone else is left in it. Otherwise the sentences about them are, and whatever it quotes
    /// from them. `links` is `None` if no erased record pointed into the message.
    fn spans_in(
        &self,
        source: &Source,
        links: Option<ErasedLinks>,
        mentions_others: bool,
    ) -> Vec<Span> {
        let is_about_them = links.is_some() || any_in(&self.unmistakable, &source.text);
        let patterns = if is_about_them { &self.possible } else { &self.unmistakable };
        let links = links.unwrap_or_default();
        let went_only_to_them = links.includes_recipient && !mentions_others;
        let speaker = source.message().and_then(|message| message.form.speaker.as_deref());
        let is_speaker = speaker.is_some_and(|name| any_in(&self.as_speaker, name));
        if links.includes_sender || went_only_to_them || is_speaker {
            return vec![Withholding::WHOLE_MESSAGE];
        }
        let sentences = sentences_about(&source.text, &links.spans, patterns);
        [sentences, parts_quoted_from(source, &self.unmistakable)].concat()
    }
}

fn any_in(patterns: &[NamePattern], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_in(text))
}

/// The parts of a mail that it quotes or forwards from someone whom the patterns name. If the mail
/// does not say whom a part is from, the part's own words are searched for the patterns.
fn parts_quoted_from(source: &Source, patterns: &[NamePattern]) -> Vec<Span> {
    let parts = source.message().into_iter().flat_map(|message| &message.form.passages);
    let theirs = parts.filter(|part| part.kind.is_borrowed()).filter(|part| {
        let words = source.text.get(part.start..part.end).unwrap_or_default();
        any_in(patterns, part.author.as_deref().unwrap_or(words))
    });
    theirs.map(|part| part.start..part.end).collect()
}

impl Reader {
    /// The words to withhold from the messages that a plan leaves, with one entry for each message.
    /// The reader must be the one that made the plan.
    ///
    /// When a person is forgotten, these are the words by or about them. For any other erasure they
    /// are the words that the erased records quoted or, if they quoted none, the whole message.
    pub async fn withholdings(&mut self, roots: &Roots, plan: &Plan) -> Result<Vec<Withholding>> {
        if !roots.leaves_messages() {
            return Ok(Vec::new());
        }
        let links = self.erased_links(plan).await?;
        if roots.kind == TargetKind::Person {
            return self.withholdings_for_people(&roots.records, plan, links).await;
        }
        let withholding = |(source, links): (Id, ErasedLinks)| match links.spans.is_empty() {
            true => Withholding::new(
                source,
                links.cites_whole_message.then_some(Withholding::WHOLE_MESSAGE),
            ),
            false => Withholding::new(source, links.spans),
        };
        Ok(links.into_iter().map(withholding).collect())
    }

    /// What the mentions and citations that a plan erases point to, for each source that stays.
    async fn erased_links(&mut self, plan: &Plan) -> Result<BTreeMap<Id, ErasedLinks>> {
        let is_link = |node: &&Node| matches!(node.kind, Kind::Mention | Kind::Evidence);
        let erased = plan.erased().filter(is_link).copied().collect_vec();
        let mut by_source: BTreeMap<Id, ErasedLinks> = BTreeMap::new();
        for revision in self.contents(&erased).await? {
            match &revision.record {
                Record::Mention(mention) => {
                    let links = by_source.entry(mention.source).or_default();
                    links.spans.push(mention.start..mention.end);
                    links.includes_sender |= mention.role == Role::Sender;
                    links.includes_recipient |= mention.role == Role::Recipient;
                }
                Record::Evidence(evidence) => {
                    let links = by_source.entry(evidence.source).or_default();
                    match evidence.start == evidence.end {
                        true => links.cites_whole_message = true,
                        false => links.spans.push(evidence.start..evidence.end),
                    }
                }
                _ => {}
            }
        }
        by_source.retain(|source, _| !plan.has_reached(*source));
        Ok(by_source)
    }

    /// The words by or about forgotten people, in every message that the plan spares, offers or has
    /// erased links into.
    async fn withholdings_for_people(
        &mut self,
        people: &[Id],
        plan: &Plan,
        mut links: BTreeMap<Id, ErasedLinks>,
    ) -> Result<Vec<Withholding>> {
        let names = self.forgotten_names(people).await?;
        let linked: HashSet<Id> = links.keys().copied().collect();
        let offered = plan.surroundings.offered.iter().copied();
        let staying = plan.spared().chain(offered).filter(|id| !plan.has_reached(*id));
        let affected = staying.chain(linked).unique().collect_vec();
        let nodes = self.nodes(&affected).await?.into_iter().map(|(node, _)| node);
        let messages =
            nodes.filter(|node| node.kind == Kind::Source && node.is_latest).collect_vec();
        let mut withholdings = Vec::new();
        for batch in messages.chunks(MESSAGES_AT_ONCE) {
            let mentioning_others = self.messages_that_keep_mentions(batch, plan).await?;
            for revision in self.contents(batch).await? {
                let Some(source) = Entry::<Source>::of(&revision) else { continue };
                let id = source.id();
                let spans =
                    names.spans_in(&source, links.remove(&id), mentioning_others.contains(&id));
                withholdings.push(Withholding::new(id, spans));
            }
        }
        Ok(withholdings)
    }

    async fn forgotten_names(&mut self, people: &[Id]) -> Result<ForgottenNames> {
        let unmistakable = self.unshared_patterns(people, NamePattern::unmistakable).await?;
        let as_speaker = self.unshared_patterns(people, NamePattern::of).await?;
        let labels = self.labels_of(people).await?;
        let single_words = labels.iter().flat_map(NamePattern::words_of);
        let possible = unmistakable.iter().cloned().chain(single_words).collect();
        Ok(ForgottenNames { unmistakable, possible, as_speaker })
    }

    /// Those of some messages that have a mention which the plan does not erase.
    async fn messages_that_keep_mentions(
        &mut self,
        messages: &[Node],
        plan: &Plan,
    ) -> Result<HashSet<Id>> {
        let ids = messages.iter().map(|node| node.record).collect_vec();
        let staying = self.dependents(&ids).await?.into_iter().filter(|(node, _)| {
            node.kind == Kind::Mention && node.is_latest && !plan.has_reached(node.record)
        });
        Ok(staying.map(|(_, message)| message).collect())
    }
}

#[cfg(test)]
mod tests {
    use kith_domain::{normalise, record::IdentifierKind};

    use super::*;
    use crate::fixtures::message;

    /// Forgets Maya Chen, and checks which words of a message are withheld.
    #[track_caller]
    fn check(text: &str, links: Option<ErasedLinks>, mentions_others: bool, withheld: &[&str]) {
        let label = normalise::label(IdentifierKind::Name, "Maya Chen", None, None).unwrap();
        let unmistakable = Vec::from_iter(NamePattern::unmistakable(&label));
        let possible = unmistakable.iter().cloned().chain(NamePattern::words_of(&label)).collect();
        let names = ForgottenNames { as_speaker: unmistakable.clone(), unmistakable, possible };
        let spans = names.spans_in(&message(text), links, mentions_others);
        let words = spans.into_iter().map(|span| &text[span.start..span.end.min(text.len())]);
        assert_eq!(words.collect_vec(), withheld);
    }

    #[test]
    fn a_first_name_is_withheld_only_where_the_message_is_known_to_be_about_them() {
        check("Maya rang. It rained.", None, false, &[]);
        check("Maya rang. It rained.", Some(ErasedLinks::default()), false, &["Maya rang."]);
        check(
            "Maya Chen came. It rained. Maya left.",
            None,
            false,
            &["Maya Chen came.", "Maya left."],
        );
    }

    #[test]
    fn a_message_from_them_or_only_to_them_is_withheld_whole() {
        let text = "It rained. We left.";
        let sent = || Some(ErasedLinks { includes_sender: true, ..ErasedLinks::default() });
        let received = || Some(ErasedLinks { includes_recipient: true, ..ErasedLinks::default() });
        check(text, sent(), true, &[text]);
        check(text, received(), false, &[text]);
        check(text, received(), true, &[]);
    }
}
