//! Finds the noun for a job, such as "nurse" in "a senior nurse", and reads the affiliation that it
//! states.

use std::ops::Range;

use kith_domain::record::Predicate;

use super::Affiliation;
use crate::{
    english::sentence::Sentence,
    lexicon::{Class, form},
    text::token::Token,
};

/// At most this many words may come before the noun for a job.
const JOB_MODIFIERS: usize = 4;

impl Sentence<'_> {
    /// The index of the noun for a job that is the head of the words from `at` on: "nurse" in "a
    /// senior nurse at Acme".
    pub fn job_noun_at(&self, at: usize) -> Option<usize> {
        let is_occupation = |token: &Token| {
            token.word.is_any(&[Class::Job, Class::Founder, Class::Investor, Class::Trustee])
                || token.among(&["partner", "owner", "employee"])
                || token.text.len() > 7
                    && ["ologist", "grapher", "ician", "maker", "smith", "therapist"]
                        .iter()
                        .any(|ending| token.text.ends_with(ending))
        };
        let start = self.tokens.skip(at, |token| {
            token.among(&["a", "an", "the", "our", "their", "its"]) || token.has(Class::Adverb)
        });
        let end = self
            .tokens
            .skip(start, |token| token.is_content() && !token.is_form(form::THIRD) || token.is("-"))
            .min(start + JOB_MODIFIERS + 1);
        let end = (start..end).find(|at| self.date_at(*at).is_some()).unwrap_or(end);
        let head = (start..end).rfind(|at| is_occupation(self.tokens.at(*at)))?;
        (head + 1 == end || !self.tokens.at(head + 1).word.is_noun()).then_some(head)
    }

    /// Whether a range has "as" before a job: "as a nurse".
    pub fn has_job_title(&self, mut range: Range<usize>) -> bool {
        range.any(|at| self.tokens.at(at).is("as") && self.job_noun_at(at + 1).is_some())
    }

    /// Reads "is a nurse at Acme", "is the founder of Acme" or "is an investor in Acme". The title
    /// begins at `next`, and its noun is at `noun`. A student is not an employee, and a "former" or
    /// "retired" title has ended.
    pub(super) fn affiliation_by_title(
        &self,
        rest: Range<usize>,
        next: usize,
        noun: usize,
    ) -> Vec<Affiliation> {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let tokens = self.tokens;
        let predicate =
            [(Class::Founder, Founder), (Class::Investor, Investor), (Class::Trustee, BoardMember)]
                .into_iter()
                .find(|(class, _)| tokens.any(next..noun + 1, |token| token.has(*class)));
        // "Of" names the organization only after an office, as in "CEO of Acme", and not in
        // "teacher of French".
        let links: &[&str] = if predicate.is_some()
            || tokens.at(noun).text.len() <= 3
            || tokens.at(noun).among(&["president", "owner"])
        {
            &["at", "of", "for", "with"]
        } else {
            &["at", "for", "with", "in"]
        };
        let company = if predicate.is_some_and(|(_, found)| found == Investor)
            && tokens.at(noun + 1).is("in")
        {
            self.company_at(noun + 2)
        } else {
            self.company_after(rest, links)
        };
        let is_studying = tokens.at(noun).among(&[
            "student",
            "undergrad",
            "undergraduate",
            "freshman",
            "sophomore",
        ]);
        let is_past =
            tokens.any(next..noun, |token| token.has(Class::Former) || token.is("retired"));
        Affiliation::list(
            predicate.map_or(Employment, |(_, predicate)| predicate),
            company.filter(|_| !is_studying),
            is_past,
        )
    }
}
