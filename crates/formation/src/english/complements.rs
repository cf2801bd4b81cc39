//! What follows a verb: its people, its dates, and where its own words end.

use std::ops::Range;

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    dates::{Dated, Day, Precision, Readings},
    lexicon::{Class, form},
    token::{Shape, Token},
};

/// A deadline with no year is at most so many days ahead. Otherwise it is the one that has just passed.
const LONGEST_NOTICE: i64 = 305;

impl Sentence<'_> {
    /// The first token from `at` on that is neither an adverb nor a date.
    pub(super) fn past_asides(&self, mut at: usize) -> usize {
        loop {
            let dated = self.date_at(at).or_else(|| {
                self.date_at(at + 1).filter(|_| self.tokens.at(at).among(&["on", "in", "since"]))
            });
            at = match dated {
                Some(date) => date.range.end,
                None if self.tokens.at(at).has(Class::Adverb) => at + 1,
                None => return at,
            };
        }
    }

    /// The people who are a verb's direct object.
    pub(super) fn object(&self, clause: &Clause) -> Option<(Vec<Ref>, usize)> {
        // An idiom's other words have no text.
        self.people_at(
            self.tokens.skip(clause.head + 1, |token| token.is("") && token.is_word()),
            clause.range.end,
        )
    }

    /// The people after the first of some prepositions that has any.
    pub(super) fn people_after(
        &self,
        range: Range<usize>,
        prepositions: &[&str],
    ) -> Option<(Vec<Ref>, usize)> {
        let limit = range.end;
        range
            .filter(|at| self.tokens.at(*at).among(prepositions))
            .find_map(|at| self.people_at(at + 1, limit))
    }

    /// Where the words that belong to a verb end: before a comment, a reason or a further clause.
    pub(super) fn tail(&self, range: Range<usize>) -> usize {
        let tokens = self.tokens;
        let limit = range.end;
        let ends = |at: &usize| {
            let token = tokens.at(*at);
            let next = tokens.at(at + 1);
            let is_tight = tokens.before(*at).span.end == token.span.start
                && token.span.end == next.span.start;
            let is_list = token.is(",")
                && next.is_content()
                && next.forms() & !1 == 0
                && tokens.any(at + 2..(at + 6).min(limit), |token| token.among(&["and", "or"]));
            let is_inside = self.date_at(*at).is_some()
                || self
                    .phrases
                    .iter()
                    .any(|phrase| phrase.range.start < *at && at + 1 < phrase.range.end);
            let is_comment = token.among(&[
                "but", "so", "because", "which", "who", "though", "although", "if", "when", "once",
                "while", "as", "since", "after", "whether", "lol", "btw", "tho", "haha", "tbh",
            ]) && !(token.is("as")
                && (next.has(Class::Determiner) || next.has(Class::Job))
                || token.among(&["since", "after"]) && next.is_content());
            !is_inside
                && (token.is_break() && !is_list && !is_tight
                    || is_comment
                    || token.shape == Shape::Mark
                        && !token.text.is_ascii()
                        && !token.among(&["£", "€"]))
        };
        let mut end = range.clone().find(ends).unwrap_or(limit);
        let is_loose = |token: &Token| {
            token.has(Class::Conjunction)
                || token.among(&[
                    "too",
                    "anymore",
                    "actually",
                    "apparently",
                    "please",
                    "about",
                    "over",
                    "that",
                    "the",
                    ",",
                    ".",
                ])
        };
        while end > range.start && is_loose(tokens.before(end)) {
            end -= 1;
        }
        end
    }

    /// Whether a mark at `end` is inside a word or a number, as in "7-9" and "J.P. Morgan".
    pub(super) fn is_word_cut_at(&self, end: usize) -> bool {
        let mark = self.tokens.at(end);
        let next = self.tokens.at(end + 1);
        mark.among(&["-", ".", "(", "|", "/", ":"])
            && self.tokens.before(end).span.end == mark.span.start
            && mark.span.end == next.span.start
            && next.shape != Shape::Mark
    }

    /// Whether a list goes on after a comma at `end`, as in "simple, minimal tools".
    pub(super) fn is_list_cut_at(&self, end: usize) -> bool {
        let item = end + 1 + usize::from(self.tokens.at(end + 1).among(&["and", "or"]));
        let token = self.tokens.at(item);
        let is_verb = token.is_form(form::THIRD | form::PAST)
            || token.is_form(form::BASE) && !token.word.is_noun();
        self.tokens.at(end).is(",")
            && token.is_content()
            && !is_verb
            && self.phrase_at(item).is_none()
    }

    /// The same range without a date at its end, or that date's preposition.
    pub(super) fn undated(&self, range: Range<usize>) -> Range<usize> {
        let Some(date) =
            self.date_at(range.end.wrapping_sub(1)).filter(|date| date.range.start > range.start)
        else {
            return range;
        };
        let is_lead = |at: &usize| {
            self.tokens
                .at(*at)
                .among(&["by", "on", "before", "in", "until", "for", "at", "no", "later", "than"])
        };
        range.start
            ..(range.start..date.range.start)
                .rfind(|at| !is_lead(at))
                .map_or(date.range.start, |last| last + 1)
    }

    pub(super) fn dates_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Dated> {
        self.dates.iter().filter(|date| range.contains(&date.range.start))
    }

    /// The date of what a clause tells, read by its tense.
    pub(super) fn date_of(&self, clause: &Clause) -> Option<Day> {
        let date = self.dates_in(&clause.range).find(|date| {
            !self.tokens.at(date.range.end).is("'s")
                && !self.tokens.before(date.range.start).among(&["for", "about", "until", "till"])
        })?;
        if self.tokens.before(date.range.start).among(&["starting", "beginning"]) {
            return date.readings.map(|readings| self.nearest(readings));
        }
        let is_past = clause.tense == Tense::Past
            || clause.is_perfect
            || self.tokens.before(date.range.start).is("since");
        let is_ahead = !is_past
            && (clause.is_progressive
                || clause.tense == Tense::Future
                || clause.verb.is_any(&[
                    Class::Begin,
                    Class::Join,
                    Class::Leave,
                    Class::Resign,
                    Class::Relocate,
                ]));
        date.readings.map(|readings| if is_ahead { readings.future } else { readings.past })
    }

    fn days_until(&self, day: Day) -> i64 {
        self.calendar.today.map_or(0, |today| (day.date - today).whole_days())
    }

    fn nearest(&self, readings: Readings) -> Day {
        let is_ahead = self.days_until(readings.future) <= -self.days_until(readings.past);
        if is_ahead { readings.future } else { readings.past }
    }

    /// The date after one of some prepositions.
    pub(super) fn date_after(&self, range: &Range<usize>, prepositions: &[&str]) -> Option<String> {
        let date = self
            .dates_in(range)
            .find(|date| self.tokens.before(date.range.start).among(prepositions))?;
        date.readings.map(|readings| readings.past.to_string())
    }

    pub(super) fn has_deadline(&self, range: &Range<usize>) -> bool {
        self.dates_in(range)
            .any(|date| self.tokens.before(date.range.start).among(&["by", "before"]))
    }

    /// A deadline. "The end of May" is its last day.
    pub(super) fn due(&self, range: &Range<usize>) -> Option<String> {
        let is_deadline =
            |date: &&Dated| self.tokens.before(date.range.start).among(&["by", "before"]);
        let is_own = |date: &&Dated| {
            !self.tokens.before(date.range.start).among(&["the", "from", "of", "about"])
                && date.readings.is_some_and(|both| both.future.precision > Precision::Year)
        };
        let date =
            self.dates_in(range).find(is_deadline).or_else(|| self.dates_in(range).find(is_own))?;
        let readings = date.readings?;
        // "Offered on 9 August", said on the 10th, is not due a year later.
        let has_just_passed =
            readings.past != readings.future && self.days_until(readings.future) > LONGEST_NOTICE;
        if has_just_passed && !is_deadline(&date) {
            return None;
        }
        let Day { date: first, precision } =
            if has_just_passed { readings.past } else { readings.future };
        let last = first.replace_day(first.month().length(first.year())).ok().filter(|_| {
            date.is_end
                && precision == Precision::Month
                && !self.tokens.before(date.range.end).is("week")
        });
        Some(
            last.map_or(Day { date: first, precision }, |date| Day {
                date,
                precision: Precision::Day,
            })
            .to_string(),
        )
    }
}
