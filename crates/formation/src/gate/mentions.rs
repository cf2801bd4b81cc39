//! Checking proposed mentions, and reading from their words what the author calls each person.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{
    command::{Binding, EntityKind, MentionedEntity, Objection, OwnRole, Who},
    identity::is_role_phrase,
    limits, stem_set,
};

use super::{Verdict, locate, words};
use crate::{
    MentionKind, ProposedMention,
    english::role_at,
    lexicon::Class,
    reading::{Reading, Tokens},
    token::Shape,
};

pub struct Mentions {
    pub figures: Vec<MentionedEntity>,
    by_id: Vec<(String, Verdict<usize>)>,
}

impl Mentions {
    pub fn check(reading: &Reading, proposed: &[Option<ProposedMention>]) -> Mentions {
        let mut figures = Vec::new();
        let mut by_id = Vec::new();
        for mention in proposed.iter().flatten().take(limits::PROPOSALS) {
            let is_repeated = proposed
                .iter()
                .flatten()
                .take(limits::PROPOSALS)
                .filter(|other| other.id == mention.id)
                .count()
                > 1;
            let figure =
                if is_repeated { Err(Objection::Malformed) } else { figure(reading, mention) };
            by_id.push((
                mention.id.clone(),
                figure.as_ref().map(|_| figures.len()).map_err(|why| *why),
            ));
            figures.extend(figure);
        }
        Mentions { figures, by_id }
    }

    /// No mention can take the owner's place by borrowing that id.
    pub fn who(&self, id: &str) -> Verdict<Who> {
        let reserved =
            [("owner", Who::Owner), ("author", Who::Author), ("addressee", Who::Addressee)];
        match (
            self.by_id.iter().find(|(own, _)| own == id),
            reserved.iter().find(|(own, _)| *own == id),
        ) {
            (Some(_), Some(_)) => Err(Objection::Malformed),
            (Some((_, figure)), None) => figure.map(Who::Figure),
            (None, reserved) => reserved.map(|(_, who)| *who).ok_or(Objection::UnknownMention),
        }
    }
}

/// Whom the proposer says that a mention's words mean, if those words do not say it themselves.
fn binding(
    reading: &Reading,
    mention: &ProposedMention,
    tokens: &Range<usize>,
) -> Verdict<Option<Binding>> {
    let outside_name =
        mention.name.as_ref().filter(|name| locate(&mention.quote, name, None).is_err());
    let is_a_name = reading
        .all()
        .any(tokens.clone(), |token| token.word.is_given_name() && !token.word.is_ordinary());
    let binding = match (mention.person_id, outside_name) {
        (Some(id), _) => Binding::Person(id),
        (None, Some(_)) if is_a_name => return Err(Objection::NameNotInQuote),
        (None, Some(name)) => Binding::Earlier(words(name, limits::NAME_CHARS)?),
        (None, None) => return Ok(None),
    };
    let is_organization = mention.kind == Some(MentionKind::Organization);
    if is_organization { Err(Objection::Malformed) } else { Ok(Some(binding)) }
}

fn bound_figure(
    reading: &Reading,
    span: Range<usize>,
    binding: Binding,
) -> Verdict<MentionedEntity> {
    words(&reading.message.text[span.clone()], limits::NAME_CHARS)?;
    if let Some(why @ (Objection::Secret | Objection::Pasted)) =
        reading.bar(&reading.covering(&span))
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

fn figure(reading: &Reading, mention: &ProposedMention) -> Verdict<MentionedEntity> {
    let text = reading.message.text;
    let all = reading.all();
    let whole = locate(text, &mention.quote, mention.start)?;
    let tokens = reading.covering(&whole);
    if let Some(binding) = binding(reading, mention, &tokens)? {
        return bound_figure(reading, whole, binding);
    }
    let named = mention.name.as_ref().map(|name| {
        let inner = locate(&mention.quote, name, None).map_err(|_| Objection::NameNotInQuote)?;
        Ok(whole.start + inner.start..whole.start + inner.end)
    });
    let named = named.transpose()?.or_else(|| name_after_role(all, &tokens));
    let span = named.unwrap_or(whole);
    let label = words(&text[span.clone()], limits::NAME_CHARS)?;
    let own = reading.covering(&span);
    if let Some(why @ (Objection::Secret | Objection::Pasted)) = reading.bar(&own) {
        return Err(why);
    }
    if !all.any(own.clone(), |token| {
        token.is_word() && !token.has(Class::Pronoun) && !token.has(Class::Possessive)
    }) {
        return Err(if own.is_empty() { Objection::Pasted } else { Objection::NotAPerson });
    }
    let kind = match mention.kind {
        Some(MentionKind::Organization) => EntityKind::Organization,
        // "Mum" says what she is, and is no name that a later one could contradict.
        _ if own.len() == 1
            && all.at(own.start).word.role.is_some_and(|role| role.is_name && role.is_single) =>
        {
            EntityKind::Role
        }
        _ if is_role_phrase(&label)
            || own.len() > 1 && all.at(own.start).among(&["the", "a", "an"]) =>
        {
            EntityKind::Role
        }
        _ => EntityKind::Name,
    };
    let description = mention
        .description
        .as_ref()
        .map(|words| locate(text, words, None).map(|_| stem_set::of(words)));
    let role = own_role(all, &tokens).filter(|_| kind != EntityKind::Organization);
    let before_name = (tokens.start..own.start).rev().find_map(|at| all.at(at).word.role);
    Ok(MentionedEntity {
        kind,
        anothers: before_name
            .filter(|theirs| {
                role.is_none() && !theirs.is_trade && !theirs.is_name
                    || all.any(tokens.start..own.start, |token| token.is("'s"))
            })
            .map(|theirs| theirs.predicate),
        role,
        described: description
            .transpose()?
            .map(|stems| stems.iter().join(" "))
            .filter(|stems| !stems.is_empty()),
        is_namesake: tokens.start < own.start
            && all.before(own.start).among(&["another", "different", "other", "second"]),
        is_being_named: all.any(tokens, |token| {
            token.word.lemma == "be" || token.has(Class::Name) || token.is("'s")
        }),
        must_be_known: mention.if_known,
        binding: None,
        span,
    })
}

/// "Maya" in "my sister Maya", for a mention that does not say where its name is.
fn name_after_role(all: Tokens, tokens: &Range<usize>) -> Option<Range<usize>> {
    let (_, end) =
        role_at(all, tokens.start + 1).filter(|_| all.at(tokens.start).has(Class::Possessive))?;
    let name = all.skip(end.end, |token| token.is(","))..tokens.end;
    (!name.is_empty() && !all.any(name.clone(), |token| token.shape != Shape::Capital))
        .then(|| all.span(&name))
}

fn own_role(all: Tokens, tokens: &Range<usize>) -> Option<OwnRole> {
    let after_my = all.find(tokens.clone(), |token| token.among(&["my", "our"])).map(|at| at + 1);
    let bare = all.at(tokens.start).word.role.filter(|role| role.is_name).map(|_| tokens.start);
    let start = after_my.or(bare)?;
    let (role, words) = role_at(all, start).filter(|(_, words)| words.end <= tokens.end)?;
    // "My sister's husband" is not my sister, but "my sister's name is" speaks of her.
    if words.end < tokens.end
        && all.at(words.end).is("'s")
        && !all.at(words.end + 1).is("name")
        && role_at(all, words.end + 1).is_some()
    {
        return None;
    }
    let modifiers = all.0[start..words.start]
        .iter()
        .filter(|token| !token.has(Class::Fond))
        .map(|token| &token.text)
        .join(" ");
    let narrowed = (!modifiers.is_empty()).then(|| format!("my {modifiers} {}", role.word));
    let is_former =
        all.any(start..words.start, |token| token.has(Class::Former) || token.is("old"));
    let usual = format!("my {}", role.word.replace('_', " "));
    Some(OwnRole {
        phrase: narrowed.clone().filter(|_| is_former).unwrap_or(usual),
        is_single: role.is_single && narrowed.is_none(),
        narrowed,
        predicate: role.predicate,
    })
}
