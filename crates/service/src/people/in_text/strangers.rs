//! Finding strangers: people who were spoken of in messages, but are not in the directory.

use itertools::Itertools;
use kith_domain::{Id, normalise, record::Mention};
use kith_projections::Reader;

use crate::Result;

/// How many of the newest unresolved mentions are read for each word.
const MAX_MENTIONS: usize = 30;

/// The parts of an unresolved mention that tell whom it is of.
struct UnresolvedMention {
    id: Id,
    /// The conversation or account that it is in.
    context: Id,
    /// The name, normalised.
    name: String,
    /// The stems of the words that tell the person from a namesake, such as "board" in "Alex from
    /// the board".
    description: Option<String>,
}

/// Returns the ids of the mentions of each stranger who has one of `words` in their name.
pub async fn find(reader: &mut Reader, words: &[String]) -> Result<Vec<Vec<Id>>> {
    let words = words.iter().map(|word| normalise::name(word)).unique().collect_vec();
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let keys = words.iter().map(|word| Mention::stranger_key(word)).collect_vec();
    let ids = reader.newest_under(&keys, MAX_MENTIONS).await?;
    let mentions = reader.resolve(|renderer| {
        let visible =
            ids.iter().sorted().dedup().filter_map(|id| renderer.view.get::<Mention>(*id));
        let mentions = visible.map(|mention| UnresolvedMention {
            id: mention.id(),
            context: mention.context,
            name: mention.label.normalised.clone(),
            description: mention.described.clone(),
        });
        mentions.collect_vec()
    });
    Ok(group_by_person(&words, &mentions.await?))
}

/// Groups the mentions that have each word. A word is skipped unless all its mentions seem to be of
/// one person. Two words that share a mention, such as a first name and a surname, give one group.
fn group_by_person(words: &[String], mentions: &[UnresolvedMention]) -> Vec<Vec<Id>> {
    let mut strangers: Vec<Vec<Id>> = Vec::new();
    for word in words {
        let has_word =
            |mention: &&UnresolvedMention| mention.name.split(' ').any(|part| part == word);
        let with_word = mentions.iter().filter(has_word).collect_vec();
        if with_word.is_empty() || !is_one_person(&with_word) {
            continue;
        }
        let ids = with_word.iter().map(|mention| mention.id).collect_vec();
        match strangers.iter_mut().find(|known| known.iter().any(|id| ids.contains(id))) {
            Some(known) => *known = known.iter().chain(&ids).copied().unique().collect(),
            None => strangers.push(ids),
        }
    }
    strangers
}

/// Whether mentions are all in one conversation or account, and no two have different full names or
/// different descriptions.
fn is_one_person(mentions: &[&UnresolvedMention]) -> bool {
    mentions.iter().map(|mention| mention.context).all_equal()
        && mentions
            .iter()
            .map(|mention| &mention.name)
            .filter(|name| name.contains(' '))
            .all_equal()
        && mentions.iter().filter_map(|mention| mention.description.as_ref()).all_equal()
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    /// Each mention is a name and the number of its conversation. The expected groups give mentions
    /// by their places in that list.
    fn check(words: &str, mentions: &[(&str, u128)], expected: &[&[u128]]) {
        let id = |number| Id(Uuid::from_u128(number));
        let mentions = mentions.iter().zip(0..).map(|((name, context), place)| UnresolvedMention {
            id: id(place),
            context: id(*context),
            name: name.to_string(),
            description: None,
        });
        let words = words.split(' ').map(str::to_owned).collect_vec();
        let expected = expected.iter().map(|group| group.iter().copied().map(id).collect_vec());
        assert_eq!(group_by_person(&words, &mentions.collect_vec()), expected.collect_vec());
    }

    #[test]
    fn mentions_of_one_name_in_one_conversation_are_one_stranger() {
        check("ana", &[("ana", 1), ("ana silva", 1), ("ben", 1)], &[&[0, 1]]);
        check("ana silva", &[("ana", 1), ("ana silva", 1), ("silva", 1)], &[&[0, 1, 2]]);
        check("ana ben", &[("ana", 1), ("ben", 1)], &[&[0], &[1]]);
    }

    #[test]
    fn a_name_that_may_be_two_peoples_finds_nobody() {
        check("ana", &[("ana", 1), ("ana", 2)], &[]);
        check("ana", &[("ana silva", 1), ("ana costa", 1)], &[]);
    }
}
