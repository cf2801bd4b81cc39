//! The people and organizations of one message.

use std::ops::Range;

use kith_domain::limits;

use crate::{MentionKind, Proposal, Proposals, ProposedMention, lexicon::Gender};

/// Past this many, the rest of a message is not read.
const MOST: usize = 4 * limits::PROPOSALS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ref {
    Author,
    Addressee,
    Entity(usize),
    /// Someone, but there is no telling who.
    Unknown,
}

impl Ref {
    pub fn id(self) -> Option<String> {
        match self {
            Ref::Author => Some("author".into()),
            Ref::Addressee => Some("addressee".into()),
            Ref::Entity(index) => Some(index.to_string()),
            Ref::Unknown => None,
        }
    }
}

/// How plain it is that some words name a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sureness {
    /// It looks like a plural, or stands where a thing would.
    Doubtful,
    /// It is no word that the analyser knows. A verb that only people go with settles it.
    Possible,
    Sure,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub kind: MentionKind,
    /// Bytes of the message.
    pub quote: Range<usize>,
    pub name: Option<Range<usize>>,
    pub description: Option<Range<usize>>,
    pub gender: Option<Gender>,
    pub sureness: Sureness,
    /// Its name is also a word, as "Will" and "June" are, and no capital or role has shown it to be a name.
    pub may_be_a_word: bool,
    /// The name or phrase in lower case.
    pub key: String,
    /// Their role, or whatever else marks them off from a namesake.
    pub mark: Option<String>,
}

#[derive(Default)]
pub struct Cast(pub Vec<Entity>);

impl Cast {
    pub fn is_full(&self) -> bool {
        self.0.len() > MOST
    }

    /// The same words are the same person, as is a given name after a full one, unless the
    /// message marks them as two.
    pub fn enter(&mut self, new: Entity) -> Ref {
        let is_alike = |old: &Entity| {
            let is_short = new.name.is_some()
                && old.name.is_some()
                && old.key.split(' ').next() == Some(&new.key);
            old.kind == new.kind
                && (old.key == new.key || is_short)
                && (old.mark.is_none() || new.mark.is_none() || old.mark == new.mark)
        };
        let alike: Vec<usize> =
            (0..self.0.len()).filter(|index| is_alike(&self.0[*index])).collect();
        let [index] = alike[..] else {
            self.0.push(new);
            return Ref::Entity(self.0.len() - 1);
        };
        let old = &mut self.0[index];
        (old.gender, old.sureness) = (old.gender.or(new.gender), old.sureness.max(new.sureness));
        old.may_be_a_word &= new.may_be_a_word;
        if old.mark.is_none() && new.mark.is_some() && old.key == new.key {
            *old = Entity { gender: old.gender, sureness: old.sureness, ..new };
        }
        Ref::Entity(index)
    }

    pub fn get(&self, who: Ref) -> Option<&Entity> {
        if let Ref::Entity(index) = who { self.0.get(index) } else { None }
    }

    pub fn get_mut(&mut self, who: Ref) -> Option<&mut Entity> {
        if let Ref::Entity(index) = who { self.0.get_mut(index) } else { None }
    }

    /// Notes that some references stand where only people do.
    pub fn vouch(&mut self, people: &[Ref]) {
        for who in people {
            if let Some(entity) =
                self.get_mut(*who).filter(|entity| entity.sureness == Sureness::Possible)
            {
                entity.sureness = Sureness::Sure;
            }
        }
    }

    /// Mentions are given for the parties, and for anyone else whom a quote may name.
    pub fn proposals(self, text: &str, items: Vec<Proposal>) -> Proposals {
        let is_party = |id: &String| {
            items.iter().any(|item| {
                let sides = [&item.subject, &item.object, &item.debtor, &item.beneficiary];
                sides.into_iter().flatten().chain(&item.participants).any(|party| party == id)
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
                if_known: entity.sureness < Sureness::Sure,
            })
            .collect();
        mentions.sort_by_cached_key(|mention| !is_party(&mention.id));
        Proposals {
            mentions: mentions.into_iter().map(Some).collect(),
            items: items.into_iter().map(Some).collect(),
        }
    }
}
