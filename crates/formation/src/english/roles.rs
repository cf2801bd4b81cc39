//! Role phrases: "my sister Maya", "Ana's boss", "Bo, an old friend", "she is my dentist".

use std::ops::Range;

use super::{
    Sentence,
    cast::{Entity, Ref, Sureness},
    people::Phrase,
};
use crate::{
    dates,
    lexicon::{self, Class, Role, form},
    reading::Tokens,
    token::{Shape, Token},
};
use kith_domain::record::Predicate;

const MODIFIERS: usize = 4;
/// Verbs that take a person and then a thing.
const GIVING_VERBS: &[&str] = &[
    "give", "buy", "get", "teach", "show", "send", "feed", "read", "make", "cook", "lend", "offer",
];

/// What a role phrase says of two people.
pub struct Tie {
    pub holder: Ref,
    pub role: Role,
    pub anchor: Ref,
    pub range: Range<usize>,
    pub is_former: bool,
    /// Where "is" or "was" stands, if the phrase is said of a subject.
    pub verb: Option<usize>,
}

fn role_word(tokens: Tokens, at: usize) -> Option<(Role, usize)> {
    let token = tokens.at(at);
    let next = tokens.at(at + 1);
    let joined =
        || lexicon::word(&format!("{}_{}", token.text, next.text)).role.map(|role| (role, at + 2));
    let in_law =
        || lexicon::word(&format!("{}-in-law", token.text)).role.map(|role| (role, at + 3));
    let unprefixed = || {
        token
            .text
            .strip_prefix("ex-")
            .and_then(|rest| lexicon::word(rest).role)
            .map(|role| Role { is_ended: true, ..role })
    };
    let pair = (next.word.role.is_some()
        || next.among(&["half", "other", "lead", "report", "pair"]))
    .then(joined)
    .flatten();
    pair.or(tokens.spell(at + 1, "in law").then(in_law).flatten()).or(token
        .word
        .role
        .or_else(unprefixed)
        .map(|role| (role, at + 1)))
}

/// The role that heads the words from `start` on, and the tokens of that head.
pub fn role_at(tokens: Tokens, start: usize) -> Option<(Role, Range<usize>)> {
    let is_modifier = |token: &Token| {
        let is_verb = token.is_form(form::THIRD | form::PAST)
            && !token.word.is_noun()
            && !token.has(Class::Trait);
        token.is_content() && !is_verb && !token.word.is_given_name()
            || token.among(&["only", "very", "first", "-", "then", "now"])
    };
    for at in start..=start + MODIFIERS {
        // In "twin sister" and "baby brother" the last role is the head.
        let is_head =
            |(role, end): &(Role, usize)| role.is_plural || role_word(tokens, *end).is_none();
        match role_word(tokens, at).filter(is_head) {
            Some((role, end)) => return Some((role, at..end)),
            None if is_modifier(tokens.at(at)) => {}
            None => return None,
        }
    }
    None
}

impl Sentence<'_> {
    /// A phrase whose role words begin at `at`. With no anchor, it has only an article.
    pub(super) fn role_phrase(
        &mut self,
        start: usize,
        at: usize,
        anchor: Option<Ref>,
    ) -> Option<Phrase> {
        let tokens = self.tokens;
        let (role, words) = role_at(tokens, at)?;
        let modifiers = at..words.start;
        let is_unreal = tokens.any(modifiers.clone(), |token| {
            token.has(Class::Unreal) && !token.among(&["favourite", "favorite"])
        }) && !tokens.spell(words.start.wrapping_sub(2), "next door");
        let is_nickname = role.predicate == Predicate::Spouse
            && tokens.before(words.start).among(&["work", "office"]);
        // "My Partner Center" is a product.
        let next = tokens.at(words.end);
        let is_in_a_title = tokens.at(words.start).shape == Shape::Capital
            && words.start > start
            && next.shape == Shape::Capital
            && next.word.is_ordinary()
            && !next.word.is_given_name()
            && !next.word.is_grammar();
        if is_unreal
            || is_nickname
            || is_in_a_title
            || tokens.before(start).is("like") && !tokens.before(start - 1).is("i")
            || self.date_at(at).is_some()
        {
            return None;
        }
        // A "bridge partner" is no partner.
        let is_qualified = role.word == "partner"
            && tokens.any(modifiers.clone(), |token| {
                !token.word.is_any(&[Class::Fond, Class::Former])
                    && !token.among(&["old", "current", "-", "romantic", "domestic", "civil"])
            });
        let role = if is_qualified { Role { predicate: Predicate::Other, ..role } } else { role };
        let role = if role.is_plural && tokens.at(words.start).is("twins") {
            Role { predicate: Predicate::Child, word: "child", ..role }
        } else {
            role
        };
        let is_couple = matches!(role.predicate, Predicate::Spouse | Predicate::Partner);
        let is_work = matches!(
            role.predicate,
            Predicate::ReportsTo | Predicate::Colleague | Predicate::Other
        );
        let is_former = role.is_ended
            || tokens.any(modifiers, |token| {
                token.has(Class::Former)
                    && !token.is("estranged")
                    && (is_couple || !token.is("late"))
                    || is_work && token.is("old")
            });
        let (anchor, end) =
            self.anchor_after(words.end).map_or((anchor, words.end), |(who, end)| (Some(who), end));
        let is_social = !role.predicate.is_kinship()
            && !tokens.at(words.start).has(Class::Job)
            && !tokens.at(words.start).among(&[
                "partner", "investor", "employee", "contact", "client", "customer", "patient",
                "chief", "boss",
            ]);
        let anchor = anchor
            .or((is_social || role.word == "cousin").then_some(Ref::Author))
            .filter(|_| anchor.is_some() || !tokens.at(end).among(&["of", "at", "to", "with"]));
        let mark = Some(format!("{anchor:?} {}", role.word));
        let mut verb = None;
        let mut names = self.names_after(end, role, start == 0);
        names.retain(|(name, _)| name.start > end || !self.is_thing_given(start, name));
        // "A florist called Bram" and "our pastry chef Ana" say what they do, and not whose they are.
        let is_billing = tokens.at(words.start).has(Class::Job)
            && !role.is_plural
            && (anchor.is_none() || role.is_trade && tokens.at(start).is("our"));
        let aside = (is_billing && !names.is_empty()).then_some(start..end);
        let anchor = anchor.filter(|_| !(is_billing && role.is_trade));
        let (who, range) = if let Some((last, _)) = names.last() {
            let closes = tokens
                .any(end..names[0].0.start, |token| token.among(&[",", "(", "-", "–", "—"]))
                && tokens.at(last.end).among(&[",", ")", "-", "–", "—"]);
            let range = start..last.end + usize::from(closes);
            let people = names.iter().map(|(name, sureness)| {
                let entity = self.named(name, *sureness);
                Entity {
                    quote: tokens.span(&(start..name.end)),
                    gender: role.gender.or(entity.gender),
                    mark: mark.clone(),
                    description: is_billing.then(|| tokens.span(&words)),
                    ..entity
                }
            });
            (
                people
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|entity| self.discourse.cast.enter(entity))
                    .collect(),
                range,
            )
        } else if let Some((subject, link)) =
            self.said_of(start, end, role).filter(|_| anchor.is_some())
        {
            verb = link;
            let subject = self.take_role(subject, start..end, role, mark, link.is_none());
            (subject.who, if link.is_some() { start..end } else { subject.range })
        } else if role.is_trade
            || tokens.before(start).word.lemma == "be"
                && !tokens.before(start - 1).has(Class::Pronoun)
        {
            // "Coffee is my best friend" is of nobody.
            return None;
        } else if role.is_plural
            || tokens.at(start).among(&["a", "an", "another", "the"]) && at == start + 1
        {
            return (role.is_plural && anchor.is_some() && at == start + 1)
                .then(|| Phrase::new(start..end, vec![Ref::Unknown]));
        } else {
            let next = tokens.at(end);
            let is_compound = next.is_content()
                && next.is_word()
                && next.forms() & !form::BASE == 0
                && !next.text.ends_with('s')
                && self.date_at(end).is_none();
            if is_compound && !role.predicate.is_kinship() && role.predicate != Predicate::Spouse
                || tokens.at(words.start).among(&[
                    "contact",
                    "agent",
                    "editor",
                    "assistant",
                    "baby",
                    "girl",
                    "boy",
                    "student",
                    "patient",
                    "customer",
                    "client",
                    "oldest",
                    "twin",
                ]) && !self.verb_follows(end)
            {
                return None;
            }
            let entity = Entity {
                name: None,
                gender: role.gender,
                mark,
                ..self.named(&(start..end), Sureness::Sure)
            };
            (vec![self.discourse.cast.enter(entity)], start..end)
        };
        let first = verb
            .and_then(|_| self.phrases.last())
            .map_or(range.start, |subject| subject.range.start);
        let first = verb.map_or(first, |_| self.group_ending(self.phrases.len() - 1).1.min(first));
        for (holder, anchor) in who
            .iter()
            .zip(std::iter::repeat(anchor))
            .filter_map(|(holder, anchor)| Some((*holder, anchor?)))
        {
            let end = if tokens.before(range.end).is_break() { range.end - 1 } else { range.end };
            self.ties.push(Tie { holder, role, anchor, range: first..end, is_former, verb });
        }
        Some(Phrase {
            is_predicate: verb.is_some(),
            aside,
            core: names.first().map_or(range.start, |(name, _)| name.start),
            ..Phrase::new(range, who)
        })
    }

    /// Whether the word after a role is what they were given or shown, as in "I gave my son Tylenol". In "I gave
    /// my son Kip a book", another object follows the name.
    fn is_thing_given(&self, phrase: usize, name: &Range<usize>) -> bool {
        let first = self.tokens.at(name.start).word;
        let next = self.tokens.at(name.end);
        let has_other_object = self.date_at(name.end).is_none()
            && (next.is_content()
                || next.is("to")
                || next.word.is_any(&[Class::Determiner, Class::Possessive, Class::QuestionWord]));
        GIVING_VERBS.contains(&self.tokens.before(phrase).word.lemma)
            && !first.is_given_name()
            && !has_other_object
    }

    /// "A friend of mine", "the sister of Ana".
    fn anchor_after(&mut self, at: usize) -> Option<(Ref, usize)> {
        self.tokens.at(at).is("of").then_some(())?;
        if self.tokens.at(at + 1).among(&["mine", "ours"]) {
            return Some((Ref::Author, at + 2));
        }
        if self.tokens.at(at + 1).has(Class::Possessive) {
            let phrase = self.head(at + 1).filter(|phrase| phrase.who.len() == 1)?;
            return Some((phrase.who[0], phrase.range.end));
        }
        let (name, sureness) = self.name_at(at + 1, false).filter(|(name, sureness)| {
            *sureness == Sureness::Sure || self.tokens.at(name.end).is("'s")
        })?;
        let entity = self.named(&name, sureness);
        Some((
            self.discourse.cast.enter(entity),
            name.end + usize::from(self.tokens.at(name.end).is("'s")),
        ))
    }

    /// The names that a role is given, beside it or after "is called".
    pub(super) fn names_after(
        &self,
        at: usize,
        role: Role,
        opens_sentence: bool,
    ) -> Vec<(Range<usize>, Sureness)> {
        let tokens = self.tokens;
        let mut next = at;
        // "My friend from school, Ana".
        if let Some(end) =
            self.description_at(at, &["from", "at", "in", "on"]).map(|words| words.end).filter(
                |end| tokens.at(*end).among(&[",", "is"]) || tokens.at(*end).word.is_given_name(),
            )
        {
            next = end;
        }
        let is_set_off = tokens.at(next).among(&[",", "(", ":", "-", "–", "—"]);
        next += usize::from(is_set_off) + 2 * usize::from(tokens.spell(next, "'s name"));
        let after_verb = tokens.skip(next, |token| token.among(&["is", "are", "'s", "now"]));
        let after_verb = after_verb + usize::from(tokens.at(after_verb).is("also"));
        let is_equated = after_verb > next;
        let is_called = tokens.at(after_verb).among(&["called", "named"]);
        let is_called = is_called
            && (is_equated
                || is_set_off
                || tokens.before(at).has(Class::Job)
                || tokens.at(after_verb).is("named")
                || tokens.any(at.saturating_sub(3)..at, |token| token.is("a")));
        let is_announced = is_called || tokens.before(next).is("name");
        if tokens.at(next).is("'s") && !is_called {
            return Vec::new();
        }
        let mut names = Vec::new();
        next = after_verb + usize::from(is_called);
        while let Some((name, sureness)) = self.name_at(next, true) {
            let first = tokens.at(name.start);
            let after = tokens.at(name.end);
            let is_adjective = first.has(Class::Place)
                || first.has(Class::Trait)
                || ["ian", "an", "ish", "ese"].iter().any(|ending| first.text.ends_with(ending))
                    && name.len() == 1;
            let is_name = first.word.is_given_name()
                && !(first.word.is_ordinary() && first.shape == Shape::Lower)
                || first.shape == Shape::Capital && !is_adjective;
            let is_new_clause = is_set_off && !opens_sentence && self.verb_follows(name.end);
            if is_equated && !is_announced && (!is_name || after.is("'s"))
                || is_new_clause
                || is_set_off && first.shape == Shape::Lower && !is_name && after.is_content()
            {
                break;
            }
            next = tokens.skip(name.end, |token| token.among(&[",", "and", "&"]));
            let goes_on = role.is_plural && next > name.end;
            names.push((name, sureness));
            if !goes_on {
                break;
            }
        }
        // "My parents, Ana told me" is not a list.
        names.truncate(if role.is_plural && names.len() == 1 && is_set_off {
            0
        } else {
            names.len()
        });
        names
    }

    /// The phrase just before, if a role is said of it: after "is", or between commas.
    fn said_of(&self, start: usize, end: usize, role: Role) -> Option<(Phrase, Option<usize>)> {
        let tokens = self.tokens;
        let before = self.phrases.last().filter(|before| !before.is_predicate)?;
        let between = before.range.end..start;
        let is_link = |token: &Token| {
            token.word.lemma == "be" || token.among(&["'s", "became", "become", "remains"])
        };
        let is_aside = |token: &Token| {
            token.has(Class::Adverb)
                || token.among(&[
                    "not", "never", "no", "longer", "one", "of", "who", ",", "has", "have", "used",
                    "to",
                ])
        };
        if tokens.at(end).is("'s") {
            return None;
        }
        if let Some(link) = between
            .clone()
            .rfind(|at| is_link(tokens.at(*at)))
            .filter(|_| !tokens.any(between.clone(), |token| !is_link(token) && !is_aside(token)))
        {
            let who = if role.is_plural {
                self.group_ending(self.phrases.len() - 1).0
            } else {
                before.who.clone()
            };
            return Some((Phrase { who, ..before.clone() }, Some(link)));
        }
        let rest = self
            .description_at(end, &["from", "at", "in", "on", "of", "across", "since", "down"])
            .map_or(end, |words| words.end);
        let is_closed = rest >= self.length()
            || tokens.at(rest).is_break()
                && !(tokens.at(rest + 1).is("and") && self.name_at(rest + 2, false).is_some());
        let is_named = before
            .who
            .iter()
            .all(|who| self.discourse.cast.get(*who).is_some_and(|entity| entity.name.is_some()));
        let is_aside =
            between.len() == 1 && tokens.at(between.start).among(&[",", "(", "-", "–", "—"]);
        let is_unmarked = between.is_empty()
            && self.is_lower
            && before.range.start == 0
            && self.verb_follows(end);
        (is_named && !role.is_plural && (is_aside && is_closed || is_unmarked)).then(|| {
            let closes = tokens.at(rest).among(&[",", ")", "-", "–", "—"]);
            (
                Phrase {
                    range: before.range.start..if is_aside {
                        rest + usize::from(closes)
                    } else {
                        end
                    },
                    ..before.clone()
                },
                None,
            )
        })
    }

    fn take_role(
        &mut self,
        subject: Phrase,
        words: Range<usize>,
        role: Role,
        mark: Option<String>,
        is_aside: bool,
    ) -> Phrase {
        let quote = self.tokens.span(&(subject.core..words.end));
        let is_denied = self.tokens.any(subject.range.end..words.start, |token| {
            token.among(&["not", "never", "no", "was", "used"])
        });
        self.discourse.cast.vouch(&subject.who);
        for who in subject.who.iter().filter(|_| !is_denied) {
            if let Some(entity) = self.discourse.cast.get_mut(*who) {
                entity.gender = entity.gender.or(role.gender);
                entity.sureness = Sureness::Sure;
                if entity.mark.is_none() && entity.quote.start == quote.start {
                    entity.quote = quote.clone();
                    entity.mark = mark.clone();
                }
            }
        }
        if is_aside {
            self.phrases.pop();
        }
        subject
    }

    /// "Mum" or "Aunt May", with no "my".
    pub(super) fn kin_name(&mut self, at: usize) -> Option<Phrase> {
        let token = self.tokens.at(at);
        let before = self.tokens.before(at);
        token.word.role.filter(|role| role.is_name && !role.is_plural)?;
        let is_described = before.word.is_any(&[Class::Determiner, Class::Possessive])
            || before.word.is_noun() && before.forms() == 0
            || before.is("'s");
        let is_formal = token.among(&[
            "mother",
            "father",
            "aunt",
            "uncle",
            "cousin",
            "grandmother",
            "grandfather",
            "ma",
            "pa",
        ]);
        let is_named = self.name_at(at + 1, true).is_some();
        let is_last_word = !self.tokens.any(at + 1..self.length(), |token| token.is_word());
        let closing = if before.is(",") { self.tokens.before(at - 1) } else { before };
        let is_signature = is_last_word
            && (at == 0
                || closing.among(&["love", "hugs", "xx", "xoxo", "regards"])
                    && (before.is(",") || at == 1));
        if is_described
            || is_signature
            || is_formal && !is_named && token.shape != Shape::Capital
            || token.among(&["father", "mother"]) && is_named
            || dates::cardinal(self.tokens, at + 1).is_some()
            || self.tokens.spell(at + 1, "'s day")
        {
            return None;
        }
        self.role_phrase(at, at, Some(Ref::Author))
    }
}
