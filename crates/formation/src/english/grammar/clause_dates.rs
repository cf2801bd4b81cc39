//! Picks the date of a clause or the deadline of a task, and chooses between the past and the
//! future reading of it.

use std::ops::Range;

use crate::{
    dates::{Dated, Day, Precision, Readings},
    english::{
        clause::{Clause, Tense},
        sentence::Sentence,
    },
    lexicon::Class,
};

/// A deadline with no year is at most this many days ahead. A later one is taken for the date that
/// has just passed.
const LONGEST_NOTICE: i64 = 305;

impl Sentence<'_> {
    /// A range without the date at its end and that date's preposition: "send the slides" for "send
    /// the slides by Friday".
    pub fn undated(&self, range: Range<usize>) -> Range<usize> {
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

    /// The dates that begin within a range.
    pub fn dates_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Dated> {
        self.dates.iter().filter(|date| range.contains(&date.range.start))
    }

    /// The date on which a clause's event happens. The tense picks the reading: "joined in June" is
    /// last June, and "joins in June" is next June. A date after "for", "about" or "until" is not
    /// the event's.
    pub fn date_of(&self, clause: &Clause) -> Option<Day> {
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
        let is_future = !is_past
            && (clause.is_progressive
                || clause.tense == Tense::Future
                || clause.verb.is_any(&[
                    Class::Begin,
                    Class::Join,
                    Class::Leave,
                    Class::Resign,
                    Class::Relocate,
                ]));
        date.readings.map(|readings| if is_future { readings.future } else { readings.past })
    }

    fn days_until(&self, day: Day) -> i64 {
        self.calendar.today.map_or(0, |today| (day.date - today).whole_days())
    }

    /// The reading that is closer to today.
    fn nearest(&self, readings: Readings) -> Day {
        let is_future = self.days_until(readings.future) <= -self.days_until(readings.past);
        if is_future { readings.future } else { readings.past }
    }

    /// The past reading of the first date in a range that follows one of the given prepositions:
    /// "since 2019".
    pub fn date_after(&self, range: &Range<usize>, prepositions: &[&str]) -> Option<String> {
        let date = self
            .dates_in(range)
            .find(|date| self.tokens.before(date.range.start).among(prepositions))?;
        date.readings.map(|readings| readings.past.to_string())
    }

    /// Whether a range has a date after "by" or "before".
    pub fn has_deadline(&self, range: &Range<usize>) -> bool {
        self.dates_in(range)
            .any(|date| self.tokens.before(date.range.start).among(&["by", "before"]))
    }

    /// When a task is due: the date after "by" or "before", or else any day or month in it that is
    /// not part of a noun ("the June report"). "The end of May" is 31 May.
    pub fn due(&self, range: &Range<usize>) -> Option<String> {
        let is_deadline =
            |date: &&Dated| self.tokens.before(date.range.start).among(&["by", "before"]);
        let is_own = |date: &&Dated| {
            !self.tokens.before(date.range.start).among(&["the", "from", "of", "about"])
                && date.readings.is_some_and(|both| both.future.precision > Precision::Year)
        };
        let date =
            self.dates_in(range).find(is_deadline).or_else(|| self.dates_in(range).find(is_own))?;
        let readings = date.readings?;
        // A task "on 9 August", mentioned on the 10th, is not due a year later.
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
