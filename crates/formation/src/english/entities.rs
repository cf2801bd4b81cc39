//! The people and organizations that one message refers to.

use std::ops::Range;

use kith_domain::limits;

use crate::{
    lexicon::Gender,
    proposal::{MentionKind, Proposal, Proposals, ProposedMention},
};

/// Once a message has more entities than this, the rest of it is not read.
const MAX_ENTITIES: usize = 4 * limits::PROPOSALS;

/// Who a word or a phrase refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Author,
    Addressee,
    /// An index into the message's [`Entities`].
    Entity(usize),
    /// Someone who cannot be identified, such as a "she" that two people fit.
    Unknown,
}

impl Referent {
    /// The id by which a proposal names this party. `Unknown` has none.
    pub fn id(self) -> Option<String> {
        match self {
            Referent::Author => Some("author".into()),
            Referent::Addressee => Some("addressee".into()),
            Referent::Entity(index) => Some(index.to_string()),
            Referent::Unknown => None,
        }
    }
}

/// How certain it is that some words name a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The word looks like a plural, or stands where a thing or a place would.
    Doubtful,
    /// The word is not in the vocabulary, so it may be a name. A verb that goes only with people,
    /// such as "married", confirms it.
    Possible,
    /// It is a known given name, or its context shows it to be a person.
    Sure,
}

/// A person or an organization in a message.
#[derive(Clone, Debug)]
pub struct Entity {
    pub kind: MentionKind,
    /// The bytes that refer to them: "my sister Maya".
    pub quote: Range<usize>,
    /// The bytes of their name, if the message gives one: "Maya".
    pub name: Option<Range<usize>>,
    /// The bytes of words that tell them from a namesake: "board" in "Alex from the board".
    pub description: Option<Range<usize>>,
    pub gender: Option<Gender>,
    pub confidence: Confidence,
    /// Their name is also an ordinary word, as "Will" and "June" are, and nothing has shown it to
    /// be a name.
    pub may_be_a_word: bool,
    /// Their name or phrase in lower case, by which later mentions are matched.
    pub key: String,
    /// Their role or description, if they have one. Two entities with the same name and different
    /// distinguishers are two people.
    pub distinguisher: Option<String>,
}

/// The entities of a message, in the order in which they first appear.
#[derive(Default)]
pub struct Entities(pub Vec<Entity>);

impl Entities {
    pub fn is_full(&self) -> bool {
        self.0.len() > MAX_ENTITIES
    }

    /// Adds an entity, or merges it into the one earlier entity that it matches. The same words
    /// match, and "Ana" matches an earlier "Ana Reyes". "My sister Ana" does not match "my boss
    /// Ana".
    pub fn add_or_merge(&mut self, new: Entity) -> Referent {
        let is_alike = |old: &Entity| {
            let is_short = new.name.is_some()
                && old.name.is_some()
                && old.key.split(' ').next() == Some(&new.key);
            old.kind == new.kind
                && (old.key == new.key || is_short)
                && (old.distinguisher.is_none()
                    || new.distinguisher.is_none()
                    || old.distinguisher == new.distinguisher)
        };
        let alike: Vec<usize> =
            (0..self.0.len()).filter(|index| is_alike(&self.0[*index])).collect();
        let [index] = alike[..] else {
            self.0.push(new);
            return Referent::Entity(self.0.len() - 1);
        };
        let old = &mut self.0[index];
        old.gender = old.gender.or(new.gender);
        old.confidence = old.confidence.max(new.confidence);
        old.may_be_a_word &= new.may_be_a_word;
        if old.distinguisher.is_none() && new.distinguisher.is_some() && old.key == new.key {
            *old = Entity { gender: old.gender, confidence: old.confidence, ..new };
        }
        Referent::Entity(index)
    }

    pub fn get(&self, who: Referent) -> Option<&Entity> {
        if let Referent::Entity(index) = who { self.0.get(index) } else { None }
    }

    pub fn get_mut(&mut self, who: Referent) -> Option<&mut Entity> {
        if let Referent::Entity(index) = who { self.0.get_mut(index) } else { None }
    }

    /// Raises entities from `Possible` to `Sure`, because they stand where only people do.
    pub fn confirm_people(&mut self, people: &[Referent]) {
        for who in people {
            if let Some(entity) =
                self.get_mut(*who).filter(|entity| entity.confidence == Confidence::Possible)
            {
                entity.confidence = Confidence::Sure;
            }
        }
    }

    /// Combines the proposed items with a mention for each entity. The parties of the items come
    /// first, so that the limit on mentions drops the others. An entity that is not certainly a
    /// person counts only if the directory knows the name.
    pub fn proposals(self, text: &str, items: Vec<Proposal>) -> Proposals {
        let is_party = |id: &String| {
            items.iter().any(|item| {
                let parties = [&item.subject, &item.object, &item.debtor, &item.beneficiary];
                parties.into_iter().flatten().chain(&item.participants).any(|party| party == id)
            })
        };
        let mut mentions: Vec<_> = (self.0.into_iter().enumerate())
            .map(|(index, entity)| ProposedMention {
                person_id: None,
                id: index.to_string(),
                kind: Some(entity.kind),
                quote: text[entity.quote.clone()].into(),
                start: Some(entity.quote.start),
                name: Some(text[entity.name.unwrap_or(entity.quote)].into()),
                description: entity.description.map(|words| text[words].into()),
                if_known: entity.confidence < Confidence::Sure,
            })
            .collect();
        mentions.sort_by_cached_key(|mention| !is_party(&mention.id));
        Proposals {
            mentions: mentions.into_iter().map(Some).collect(),
            items: items.into_iter().map(Some).collect(),
        }
    }
}
