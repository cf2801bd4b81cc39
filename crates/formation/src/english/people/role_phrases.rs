//! Reads phrases with a role in them, and records the relationships that they state: "my sister
//! Maya", "Ana's boss", "Bo, an old friend", "she is my dentist".

use std::ops::Range;

use kith_domain::record::Predicate;

use super::role_holders::PrecedingHolder;
use crate::{
    dates::numbers::cardinal,
    english::{
        entities::{Confidence, Entity, Referent},
        phrase::{PersonName, Phrase, RoleRelationship},
        sentence::Sentence,
    },
    lexicon::{Class, Role, form},
    text::{
        roles::{RoleMatch, role_at},
        token::Shape,
    },
};

/// Roles that often mean something else, as "my editor" does. With no name, they count only before
/// a verb.
#[rustfmt::skip]
const AMBIGUOUS_ROLES: &[&str] = &[
    "contact", "agent", "editor", "assistant", "baby", "girl", "boy", "student", "patient",
    "customer", "client", "oldest", "twin",
];

/// The words of a role phrase, apart from any name.
struct RolePhrase {
    role: Role,
    /// From the possessive or the article to the end of the role, or of an "of mine" after it.
    range: Range<usize>,
    /// The tokens of the role itself.
    words: Range<usize>,
    /// The index of the first word after the possessive or the article.
    first_word: usize,
    /// The person whose sister, boss or friend it is, if that is known.
    anchor: Option<Referent>,
}

impl RolePhrase {
    /// Tells "my sister Ana" from "my boss Ana" among the message's entities.
    fn distinguisher(&self) -> Option<String> {
        Some(format!("{:?} {}", self.anchor, self.role.word))
    }
}

impl Sentence<'_> {
    /// Reads the role phrase that begins at `start`, and whose modifiers and role begin at `at`.
    /// `anchor` is the person whose role it is, and is `None` after an article.
    pub fn role_phrase(
        &mut self,
        start: usize,
        at: usize,
        anchor: Option<Referent>,
    ) -> Option<Phrase> {
        let tokens = self.tokens;
        let RoleMatch { role, words } = role_at(tokens, at)?;
        if self.is_false_role(start, at, role, &words) {
            return None;
        }
        let role = self.role_in_context(role, at..words.start);
        let is_former = self.is_former_role(role, at..words.start);
        let (anchor, end) =
            self.anchor_after(words.end).map_or((anchor, words.end), |(who, end)| (Some(who), end));
        // "A friend" is the author's friend, but "a customer" and "a friend of Ana" need not be.
        let is_social = !role.predicate.is_kinship()
            && !tokens.at(words.start).has(Class::Job)
            && !tokens.at(words.start).among(&[
                "partner", "investor", "employee", "contact", "client", "customer", "patient",
                "chief", "boss",
            ]);
        let anchor = anchor
            .or((is_social || role.word == "cousin").then_some(Referent::Author))
            .filter(|_| anchor.is_some() || !tokens.at(end).among(&["of", "at", "to", "with"]));
        let found = RolePhrase { role, range: start..end, words, first_word: at, anchor };
        self.role_with_holder(&found, is_former)
    }

    /// Finds who has a role: a name after it, the person just before it, or else someone unnamed.
    fn role_with_holder(&mut self, found: &RolePhrase, is_former: bool) -> Option<Phrase> {
        let tokens = self.tokens;
        let RolePhrase { role, anchor, .. } = *found;
        let Range { start, end } = found.range;
        let mut verb = None;
        let mut names = self.names_after(end, role, start == 0);
        names.retain(|PersonName { name, .. }| {
            name.start > end || !self.is_thing_given(start, name)
        });
        // "A florist called Bram" and "our pastry chef Ana" give a job, and no relationship.
        let is_job_title = tokens.at(found.words.start).has(Class::Job)
            && !role.is_plural
            && (anchor.is_none() || role.is_occupation && tokens.at(start).is("our"));
        let anchor = anchor.filter(|_| !(is_job_title && role.is_occupation));
        let phrase = if !names.is_empty() {
            self.named_holders(found, &names, is_job_title)
        } else if let Some(PrecedingHolder { subject, link }) =
            self.preceding_holder(start, end, role).filter(|_| anchor.is_some())
        {
            verb = link;
            self.give_role(&subject, start..end, role, found.distinguisher(), link.is_none());
            let range = if link.is_some() { start..end } else { subject.range };
            Phrase { is_predicate: link.is_some(), ..Phrase::new(range, subject.who) }
        } else if role.is_occupation
            || tokens.before(start).word.lemma == "be"
                && !tokens.before(start - 1).has(Class::Pronoun)
        {
            // A job needs a name, and "coffee is my best friend" is about nobody.
            return None;
        } else if role.is_plural
            || tokens.at(start).among(&["a", "an", "another", "the"])
                && found.first_word == start + 1
        {
            // "My parents" are people who cannot be told apart, and "a friend" is nobody in
            // particular.
            return (role.is_plural && anchor.is_some() && found.first_word == start + 1)
                .then(|| Phrase::new(start..end, vec![Referent::Unknown]));
        } else {
            self.unnamed_holder(found)?
        };
        let range = &phrase.range;
        let first = verb
            .and_then(|_| self.phrases.last())
            .map_or(range.start, |subject| subject.range.start);
        let first =
            verb.map_or(first, |_| self.list_ending_with(self.phrases.len() - 1).start.min(first));
        if let Some(anchor) = anchor {
            let end = if tokens.before(range.end).is_break() { range.end - 1 } else { range.end };
            for &holder in &phrase.who {
                self.role_relationships.push(RoleRelationship {
                    holder,
                    role,
                    anchor,
                    range: first..end,
                    is_former,
                    verb,
                });
            }
        }
        Some(phrase)
    }

    /// Whether a role word does not mean a real person's role: "my future wife", "my work wife",
    /// "my Partner Center login", "like my brother".
    fn is_false_role(&self, start: usize, at: usize, role: Role, words: &Range<usize>) -> bool {
        let tokens = self.tokens;
        let is_unreal = tokens.any(at..words.start, |token| {
            token.has(Class::Unreal) && !token.among(&["favourite", "favorite"])
        }) && !tokens.spell(words.start.wrapping_sub(2), "next door");
        let is_nickname = role.predicate == Predicate::Spouse
            && tokens.before(words.start).among(&["work", "office"]);
        let next = tokens.at(words.end);
        let is_in_a_title = tokens.at(words.start).shape == Shape::Capital
            && words.start > start
            && next.shape == Shape::Capital
            && next.word.is_ordinary()
            && !next.word.is_given_name()
            && !next.word.is_grammar();
        is_unreal
            || is_nickname
            || is_in_a_title
            || tokens.before(start).is("like") && !tokens.before(start - 1).is("i")
            || self.date_at(at).is_some()
    }

    /// Corrects a role by its modifiers. A "bridge partner" is not a romantic partner, and "my
    /// twins" are my children.
    fn role_in_context(&self, role: Role, modifiers: Range<usize>) -> Role {
        let tokens = self.tokens;
        let is_qualified = role.word == "partner"
            && tokens.any(modifiers.clone(), |token| {
                !token.word.is_any(&[Class::Fond, Class::Former])
                    && !token.among(&["old", "current", "-", "romantic", "domestic", "civil"])
            });
        let role = if is_qualified { Role { predicate: Predicate::Other, ..role } } else { role };
        if role.is_plural && tokens.at(modifiers.end).is("twins") {
            Role { predicate: Predicate::Child, word: "child", ..role }
        } else {
            role
        }
    }

    /// Whether a role is over: "my ex-wife", "my former boss", "my old colleague". "My old friend"
    /// and "my late mother" still hold.
    fn is_former_role(&self, role: Role, modifiers: Range<usize>) -> bool {
        let tokens = self.tokens;
        let is_couple = matches!(role.predicate, Predicate::Spouse | Predicate::Partner);
        let is_work = matches!(
            role.predicate,
            Predicate::ReportsTo | Predicate::Colleague | Predicate::Other
        );
        role.is_ended
            || tokens.any(modifiers, |token| {
                token.has(Class::Former)
                    && !token.is("estranged")
                    && (is_couple || !token.is("late"))
                    || is_work && token.is("old")
            })
    }

    /// The phrase for a role with one or more names after it: "my parents, Ana and Bo,".
    fn named_holders(
        &mut self,
        found: &RolePhrase,
        names: &[PersonName],
        is_job_title: bool,
    ) -> Phrase {
        let tokens = self.tokens;
        let Range { start, end } = found.range;
        let core = names[0].name.start;
        let last = names[names.len() - 1].name.end;
        let closes = tokens.any(end..core, |token| token.among(&[",", "(", "-", "–", "—"]))
            && tokens.at(last).among(&[",", ")", "-", "–", "—"]);
        let mut who = Vec::new();
        for PersonName { name, confidence } in names {
            let named = self.named_entity(name, *confidence);
            let entity = Entity {
                quote: tokens.span(&(start..name.end)),
                gender: found.role.gender.or(named.gender),
                distinguisher: found.distinguisher(),
                description: is_job_title.then(|| tokens.span(&found.words)),
                ..named
            };
            who.push(self.discourse.entities.add_or_merge(entity));
        }
        Phrase {
            core,
            aside: is_job_title.then_some(start..end),
            ..Phrase::new(start..last + usize::from(closes), who)
        }
    }

    /// The phrase for someone who is known only by a role: "my sister". A role that is part of a
    /// longer noun, as in "my friend list", is nobody.
    fn unnamed_holder(&mut self, found: &RolePhrase) -> Option<Phrase> {
        let tokens = self.tokens;
        let role = found.role;
        let words = &found.words;
        let Range { start, end } = found.range;
        let next = tokens.at(end);
        let is_compound = next.is_content()
            && next.is_word()
            && next.forms() & !form::BASE == 0
            && !next.text.ends_with('s')
            && self.date_at(end).is_none();
        if is_compound && !role.predicate.is_kinship() && role.predicate != Predicate::Spouse
            || tokens.at(words.start).among(AMBIGUOUS_ROLES) && !self.verb_follows(end)
        {
            return None;
        }
        let entity = Entity {
            name: None,
            gender: role.gender,
            distinguisher: found.distinguisher(),
            ..self.named_entity(&(start..end), Confidence::Sure)
        };
        Some(Phrase::new(start..end, vec![self.discourse.entities.add_or_merge(entity)]))
    }

    /// Reads whose role it is from the words after the role: "a friend of mine", "the sister of
    /// Ana". Returns that person and the index of the next token.
    fn anchor_after(&mut self, at: usize) -> Option<(Referent, usize)> {
        self.tokens.at(at).is("of").then_some(())?;
        if self.tokens.at(at + 1).among(&["mine", "ours"]) {
            return Some((Referent::Author, at + 2));
        }
        if self.tokens.at(at + 1).has(Class::Possessive) {
            let phrase = self.read_phrase(at + 1).filter(|phrase| phrase.who.len() == 1)?;
            return Some((phrase.who[0], phrase.range.end));
        }
        let PersonName { name, confidence } = self.name_at(at + 1, false).filter(|found| {
            found.confidence == Confidence::Sure || self.tokens.at(found.name.end).is("'s")
        })?;
        let entity = self.named_entity(&name, confidence);
        Some((
            self.discourse.entities.add_or_merge(entity),
            name.end + usize::from(self.tokens.at(name.end).is("'s")),
        ))
    }

    /// Reads a role that is used as a name, with no "my": "Mum", "Aunt May". A signature ("Love,
    /// Dad"), a priest ("Father Brown") and "Mother's Day" are left out.
    pub fn role_as_name(&mut self, at: usize) -> Option<Phrase> {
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
            || cardinal(self.tokens, at + 1).is_some()
            || self.tokens.spell(at + 1, "'s day")
        {
            return None;
        }
        self.role_phrase(at, at, Some(Referent::Author))
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_role_needs_a_real_holder() {
        check(&[
            ("I have a sister called Ana.", "Ana sibling me"),
            ("Bo, an old friend, is here.", "Bo friend me"),
            ("My old colleague Bo is here.", "Bo colleague me (ended)"),
            ("My future wife Ana is here.", ""),
            ("Ana is my bridge partner.", "Ana other me"),
            ("Coffee is my best friend.", ""),
            ("My friend list is long.", ""),
        ]);
    }
}
