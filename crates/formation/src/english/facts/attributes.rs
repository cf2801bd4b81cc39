//! Proposes facts that are not said with the person as the subject: "Ana's birthday is 4 May",
//! "Ana, a nurse".

use itertools::Itertools;
use kith_domain::record::Category;

use crate::{
    dates::{Dated, Precision},
    english::{
        clause::{Clause, Tense},
        sentence::Sentence,
    },
    lexicon::Class,
    proposal::{Proposal, ProposalKind},
    text::token::Shape,
};

impl Sentence<'_> {
    /// Proposes the job that stands beside a name: "Ana, a nurse," gives "Ana is a nurse".
    pub fn propose_job_beside_name(&mut self, clause: &Clause) {
        let words = self
            .phrases
            .iter()
            .find_map(|phrase| phrase.aside.clone().filter(|words| words.end == clause.range.end));
        let Some(words) = words else { return };
        let [subject] = &clause.subject[..] else { return };
        let name = self.discourse.entities.get(*subject).and_then(|entity| entity.name.clone());
        // In "I'm Ana, a nurse", the name is the author's own.
        let is_own_name = self.tokens.before(clause.range.start).is("am");
        let is_job = self.tokens.any(words.clone(), |token| token.has(Class::Job))
            && !is_own_name
            && !self.is_word_cut_at(words.end);
        let proposal = self
            .proposal_quoting(ProposalKind::Fact, clause.core..words.end)
            .zip(name)
            .filter(|_| is_job)
            .map(|(proposal, name)| {
                let article = &self.tokens.at(words.start).text;
                let rest = self.text(&(words.start + 1..words.end));
                Proposal {
                    subject: subject.id(),
                    statement: Some(format!("{} is {article} {rest}", &self.message.text[name])),
                    ..proposal
                }
            });
        self.propose(proposal);
    }

    /// Proposes a birthday, a favourite, a pet's name or a similar detail: "Ana's birthday is 4
    /// May", "her favourite flowers are tulips".
    pub fn propose_attribute(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let tokens = self.tokens;
        let words = clause.core..clause.group;
        let is_named = clause.is_passive && clause.is(Class::Name);
        let noun = tokens.find(words.clone(), |token| {
            token.word.is_any(&[Class::Birthday, Class::Favourite, Class::Detail])
                || is_named && token.has(Class::Belonging) && token.word.role.is_none()
        })?;
        let is_stated = (clause.is_copula() || is_named || clause.verb.lemma == "fall")
            && clause.tense == Tense::Present
            && !clause.is_negated;
        let owner = match self
            .phrases
            .iter()
            .find(|phrase| phrase.is_possessor && phrase.range.end + 1 == noun)
        {
            Some(phrase) => phrase.who.clone(),
            None => self
                .pronoun(noun.checked_sub(1)?)
                .filter(|_| tokens.before(noun).has(Class::Possessive))?,
        };
        let [subject] = &owner[..] else { return None };
        is_stated.then_some(())?;
        self.discourse.entities.confirm_people(&owner);
        let name =
            self.discourse.entities.get(*subject).map(|entity| {
                &self.message.text[entity.name.clone().unwrap_or(entity.quote.clone())]
            });
        let statement = format!(
            "{} {}",
            name.map_or("My".into(), |name| format!("{name}'s")),
            self.text(&(noun..end))
        );
        let proposal = Proposal {
            subject: subject.id(),
            statement: Some(statement),
            ..self.proposal_quoting(ProposalKind::Fact, clause.core..end)?
        };
        let proposal = if tokens.at(noun).has(Class::Birthday) {
            // The date of a "birthday party" is not the birthday.
            (!tokens.any(noun + 1..clause.group, |token| token.is_content())).then_some(())?;
            let date = self.dates_in(&clause.rest()).next()?;
            Proposal { birthday: self.birthday(date), topic: Some("birthday".into()), ..proposal }
        } else if !tokens.at(noun).has(Class::Favourite) {
            (noun + 1 == clause.group && clause.head + 1 < end).then_some(proposal)?
        } else {
            let topic = format!(
                "favourite {}",
                tokens.0[noun + 1..clause.group].iter().map(|token| &token.text).join(" ")
            );
            self.names_a_thing(clause.head + 1, end).then_some(Proposal {
                category: Some(Category::Preference),
                topic: Some(topic),
                ..proposal
            })?
        };
        self.propose(Some(proposal)).then_some(())
    }

    /// A birthday as `1990-05-04`, or as `--05-04` if no year is written.
    fn birthday(&self, date: &Dated) -> Option<String> {
        let day = date
            .readings
            .map(|readings| readings.future)
            .filter(|day| day.precision == Precision::Day)?;
        let has_year = self.tokens.any(date.range.clone(), |token| {
            token.shape == Shape::Number
                && token.text.len() == 4
                && !token.text.ends_with(char::is_alphabetic)
        });
        Some(if has_year { day.to_string() } else { format!("-{}", &day.to_string()[4..]) })
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_detail_is_a_fact_about_its_owner() {
        check(&[
            ("Ana's birthday is 4 May.", "fact: Ana's birthday is 4 May"),
            ("Ana's favourite flowers are tulips.", "fact: Ana's favourite flowers are tulips"),
            ("Ana, a nurse, is here.", "fact: Ana is a nurse"),
            ("Ana's birthday party is 11 May.", ""),
        ]);
    }
}
