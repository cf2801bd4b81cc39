//! Checks the mentions of people and organizations that an extractor proposes, and reads from their
//! words what each person is to the author.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{
    command::{Binding, EntityKind, MentionedEntity, Objection, OwnRole, Who},
    identity::is_role_phrase,
    limits, stem_set,
};

use super::{
    Verdict,
    quotes::{locate, one_line},
};
use crate::{
    lexicon::Class,
    parsed::ParsedMessage,
    proposal::{MentionKind, ProposedMention},
    text::{
        roles::{RoleMatch, role_at},
        token::{Shape, Tokens},
    },
};

/// The checked mentions of one message.
pub struct Mentions {
    /// The mentions that were accepted. `Who::Figure` is an index into this list.
    pub entities: Vec<MentionedEntity>,
    outcomes: Vec<Outcome>,
}

/// The result of checking one proposed mention.
struct Outcome {
    id: String,
    /// Its index among the accepted mentions, or why it was rejected.
    index: Verdict<usize>,
}

impl Mentions {
    /// Checks each mention. Mentions that share an id are all malformed.
    pub fn check(parsed: &ParsedMessage, proposed: &[Option<ProposedMention>]) -> Mentions {
        let mut entities = Vec::new();
        let mut outcomes = Vec::new();
        for mention in proposed.iter().flatten().take(limits::PROPOSALS) {
            let is_repeated = proposed
                .iter()
                .flatten()
                .take(limits::PROPOSALS)
                .filter(|other| other.id == mention.id)
                .count()
                > 1;
            let entity = if is_repeated {
                Err(Objection::Malformed)
            } else {
                check_mention(parsed, mention)
            };
            let index = entity.as_ref().map(|_| entities.len()).map_err(|why| *why);
            outcomes.push(Outcome { id: mention.id.clone(), index });
            entities.extend(entity);
        }
        Mentions { entities, outcomes }
    }

    pub fn is_organization(&self, who: Who) -> bool {
        matches!(who, Who::Figure(at) if self.entities[at].kind == EntityKind::Organization)
    }

    /// The party that an id refers to. A mention whose id is `owner`, `author` or `addressee` is
    /// malformed, so that it cannot take that person's place.
    pub fn who(&self, id: &str) -> Verdict<Who> {
        let reserved =
            [("owner", Who::Owner), ("author", Who::Author), ("addressee", Who::Addressee)];
        match (
            self.outcomes.iter().find(|outcome| outcome.id == id),
            reserved.iter().find(|(own, _)| *own == id),
        ) {
            (Some(_), Some(_)) => Err(Objection::Malformed),
            (Some(outcome), None) => outcome.index.map(Who::Figure),
            (None, reserved) => reserved.map(|(_, who)| *who).ok_or(Objection::UnknownMention),
        }
    }
}

/// The person whom the extractor says a mention refers to, when the quote itself does not name
/// them. "She" may be bound to a person's id, or to a name from an earlier turn.
fn binding(
    parsed: &ParsedMessage,
    mention: &ProposedMention,
    quote: &Range<usize>,
) -> Verdict<Option<Binding>> {
    let outside_name =
        mention.name.as_ref().filter(|name| locate(&mention.quote, name, None).is_err());
    let is_a_name = parsed
        .all()
        .any(quote.clone(), |token| token.word.is_given_name() && !token.word.is_ordinary());
    let binding = match (mention.person_id, outside_name) {
        (Some(id), _) => Binding::Person(id),
        (None, Some(_)) if is_a_name => return Err(Objection::NameNotInQuote),
        (None, Some(name)) => Binding::Earlier(one_line(name, limits::NAME_CHARS)?),
        (None, None) => return Ok(None),
    };
    let is_organization = mention.kind == Some(MentionKind::Organization);
    if is_organization { Err(Objection::Malformed) } else { Ok(Some(binding)) }
}

/// A mention that is bound to someone who must already be known.
fn bound_entity(
    parsed: &ParsedMessage,
    span: Range<usize>,
    binding: Binding,
) -> Verdict<MentionedEntity> {
    one_line(&parsed.message.text[span.clone()], limits::NAME_CHARS)?;
    if let Some(why @ (Objection::Secret | Objection::Pasted)) =
        parsed.exclusion(&parsed.tokens_at(&span))
    {
        return Err(why);
    }
    Ok(MentionedEntity {
        kind: EntityKind::Name,
        span,
        role: None,
        anothers: None,
        described: None,
        is_namesake: false,
        is_being_named: false,
        must_be_known: true,
        binding: Some(binding),
    })
}

/// Checks that a mention quotes the message and can refer to someone, and finds its name and role.
fn check_mention(parsed: &ParsedMessage, mention: &ProposedMention) -> Verdict<MentionedEntity> {
    let text = parsed.message.text;
    let tokens = parsed.all();
    let whole = locate(text, &mention.quote, mention.start)?;
    let quote = parsed.tokens_at(&whole);
    if let Some(binding) = binding(parsed, mention, &quote)? {
        return bound_entity(parsed, whole, binding);
    }
    let named = mention.name.as_ref().map(|name| {
        let inner = locate(&mention.quote, name, None).map_err(|_| Objection::NameNotInQuote)?;
        Ok(whole.start + inner.start..whole.start + inner.end)
    });
    let named = named.transpose()?.or_else(|| name_after_role(tokens, &quote));
    let span = named.unwrap_or(whole);
    let label = one_line(&text[span.clone()], limits::NAME_CHARS)?;
    let own = parsed.tokens_at(&span);
    if let Some(why @ (Objection::Secret | Objection::Pasted)) = parsed.exclusion(&own) {
        return Err(why);
    }
    if !tokens.any(own.clone(), |token| {
        token.is_word() && !token.has(Class::Pronoun) && !token.has(Class::Possessive)
    }) {
        return Err(if own.is_empty() { Objection::Pasted } else { Objection::NotAPerson });
    }
    let kind = entity_kind(mention, tokens, &own, &label);
    let description = mention
        .description
        .as_ref()
        .map(|words| locate(text, words, None).map(|_| stem_set::of(words)));
    let role = own_role(tokens, &quote).filter(|_| kind != EntityKind::Organization);
    let before_name = (quote.start..own.start).rev().find_map(|at| tokens.at(at).word.role);
    Ok(MentionedEntity {
        kind,
        anothers: before_name
            .filter(|theirs| {
                role.is_none() && !theirs.is_occupation && !theirs.is_name
                    || tokens.any(quote.start..own.start, |token| token.is("'s"))
            })
            .map(|theirs| theirs.predicate),
        role,
        described: description
            .transpose()?
            .map(|stems| stems.iter().join(" "))
            .filter(|stems| !stems.is_empty()),
        is_namesake: quote.start < own.start
            && tokens.before(own.start).among(&["another", "different", "other", "second"]),
        is_being_named: tokens.any(quote, |token| {
            token.word.lemma == "be" || token.has(Class::Name) || token.is("'s")
        }),
        must_be_known: mention.if_known,
        binding: None,
        span,
    })
}

/// Whether a mention is an organization, a name, or only a role such as "my brother". `name` is the
/// tokens of its name, and `label` is their text.
fn entity_kind(
    mention: &ProposedMention,
    tokens: Tokens,
    name: &Range<usize>,
    label: &str,
) -> EntityKind {
    match mention.kind {
        Some(MentionKind::Organization) => EntityKind::Organization,
        // "Mum" is a role, so a real name that is learnt later does not contradict it.
        _ if name.len() == 1
            && tokens
                .at(name.start)
                .word
                .role
                .is_some_and(|role| role.is_name && role.is_single) =>
        {
            EntityKind::Role
        }
        _ if is_role_phrase(label)
            || name.len() > 1 && tokens.at(name.start).among(&["the", "a", "an"]) =>
        {
            EntityKind::Role
        }
        _ => EntityKind::Name,
    }
}

/// The bytes of the name after a role, for a mention that does not give its name: "Maya" in "my
/// sister Maya".
fn name_after_role(tokens: Tokens, quote: &Range<usize>) -> Option<Range<usize>> {
    let found = role_at(tokens, quote.start + 1)
        .filter(|_| tokens.at(quote.start).has(Class::Possessive))?;
    let name = tokens.skip(found.words.end, |token| token.is(","))..quote.end;
    (!name.is_empty() && !tokens.any(name.clone(), |token| token.shape != Shape::Capital))
        .then(|| tokens.span(&name))
}

/// What a mention says the person is to the author: "my older sister", or "Mum" alone.
fn own_role(tokens: Tokens, quote: &Range<usize>) -> Option<OwnRole> {
    let after_my = tokens.find(quote.clone(), |token| token.among(&["my", "our"])).map(|at| at + 1);
    let bare = tokens.at(quote.start).word.role.filter(|role| role.is_name).map(|_| quote.start);
    let start = after_my.or(bare)?;
    let RoleMatch { role, words } =
        role_at(tokens, start).filter(|found| found.words.end <= quote.end)?;
    // "My sister's husband" is not my sister, but "my sister's name is" is about her.
    if words.end < quote.end
        && tokens.at(words.end).is("'s")
        && !tokens.at(words.end + 1).is("name")
        && role_at(tokens, words.end + 1).is_some()
    {
        return None;
    }
    let modifiers = tokens.0[start..words.start]
        .iter()
        .filter(|token| !token.has(Class::Fond))
        .map(|token| &token.text)
        .join(" ");
    let narrowed = (!modifiers.is_empty()).then(|| format!("my {modifiers} {}", role.word));
    let is_former =
        tokens.any(start..words.start, |token| token.has(Class::Former) || token.is("old"));
    let usual = format!("my {}", role.word.replace('_', " "));
    Some(OwnRole {
        phrase: narrowed.clone().filter(|_| is_former).unwrap_or(usual),
        is_single: role.is_single && narrowed.is_none(),
        narrowed,
        predicate: role.predicate,
    })
}
