//! Working out which number of an export's dates is the day, and turning its stamps into instants.

use kith_domain::{Instant, dates::Zone, record::DateOrder};
use time::{Date, Month, PrimitiveDateTime};

use super::stamp::Stamp;
use crate::error::Damage;

/// WhatsApp did not exist before this year.
const FIRST_YEAR: i32 = 2009;
/// Thai phones count years in the Buddhist era, which is this many years ahead.
const BUDDHIST_ERA_YEARS: i32 = 543;
const DAY_MINUTES: usize = 24 * 60;

const NEEDS_ORDER: &str = "no date in the WhatsApp chat shows whether the day or the month comes \
    first. Say which with `--date-order` (`date_order` over HTTP)";
const UNKNOWN_CLOCK: &str = "the WhatsApp chat has a twelve-hour clock in a language that Kith \
    does not know. Set the phone to a 24-hour clock, and export the chat again";

/// The order of the numbers of a date. A year of four digits at the start shows its own order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

impl Order {
    const ALL: [Order; 3] = [Order::DayMonthYear, Order::MonthDayYear, Order::YearMonthDay];

    /// The time on the phone's clock that a stamp gives in this order, if there is such a time.
    pub fn clock_time(self, stamp: &Stamp) -> Option<PrimitiveDateTime> {
        let [first, second, third] = stamp.date;
        let [year, month, day] = match if first > 99 { Order::YearMonthDay } else { self } {
            Order::DayMonthYear => [third, second, first],
            Order::MonthDayYear => [third, first, second],
            Order::YearMonthDay => [first, second, third],
        };
        let year = match i32::from(year) {
            year @ 0..=59 => 2000 + year,
            year @ 60..=99 => 2500 + year - BUDDHIST_ERA_YEARS,
            year @ 2500.. => year - BUDDHIST_ERA_YEARS,
            year => year,
        };
        let small = |number: u16| u8::try_from(number).ok();
        let month = Month::try_from(small(month)?).ok()?;
        let date = Date::from_calendar_date(year, month, small(day)?).ok();
        let date = date.filter(|_| year >= FIRST_YEAR)?;
        date.with_hms(small(stamp.hour)?, small(stamp.minute)?, small(stamp.second)?).ok()
    }
}

/// The instant at which the clocks of a zone show a time.
fn instant_in(zone: Zone, clock: PrimitiveDateTime) -> Instant {
    let as_utc = Instant(clock.assume_utc().unix_timestamp() * 1_000_000);
    let by_offset_at = |at| Instant(as_utc.0 - i64::from(zone.offset_minutes(at)) * 60_000_000);
    // The first result can be on the wrong side of a change of the clocks, and the second mends it.
    by_offset_at(by_offset_at(as_utc))
}

/// When a turn was sent, unless that is over a day after `now`. A time that is less far ahead comes
/// from a phone in another zone, and is taken for `now`.
pub fn sent_at(clock: PrimitiveDateTime, zone: Zone, now: Instant) -> Option<Instant> {
    let at = instant_in(zone, clock);
    (at <= now.plus_minutes(DAY_MINUTES)).then_some(at.min(now))
}

/// What speaks against reading the dates in one order.
#[derive(Default)]
struct Objections {
    /// The dates that do not exist, such as one in a 23rd month.
    impossible: usize,
    /// The turns that would be in the future, or over a day before the turn above them.
    unlikely: usize,
    previous: Option<Instant>,
}

/// What the stamps of a whole export show about how to read them.
#[derive(Default)]
pub struct DateEvidence {
    /// The objections to each of [`Order::ALL`].
    objections: [Objections; 3],
    /// Whether any turn has another date if its day and month are swapped.
    order_matters: bool,
    has_unknown_word: bool,
    has_24_hour_clock: bool,
}

impl DateEvidence {
    /// Counts a stamp. Only turns are sure to be in order, because a notice can be dated later than
    /// the turns below it.
    pub fn add(&mut self, stamp: &Stamp, is_turn: bool, now: Instant) {
        let times = Order::ALL.map(|order| order.clock_time(stamp));
        self.order_matters |= is_turn && times[0] != times[1];
        self.has_unknown_word |= stamp.has_unknown_word;
        self.has_24_hour_clock |= stamp.has_unknown_word && !(1..=12).contains(&stamp.hour);
        for (objections, time) in self.objections.iter_mut().zip(times) {
            match time.map(|time| instant_in(Zone::UTC, time)) {
                None => objections.impossible += 1,
                Some(at) if is_turn => {
                    let day_later = at.plus_minutes(DAY_MINUTES);
                    let runs_back = objections.previous.is_some_and(|above| day_later < above);
                    let is_future = at > now.plus_minutes(DAY_MINUTES);
                    objections.unlikely += usize::from(runs_back || is_future);
                    objections.previous = Some(at);
                }
                Some(_) => {}
            }
        }
    }

    /// Settles the order for the whole export. Dates that exist in only one order count first, then
    /// the order that the user has `given`, and then dates that would be unlikely.
    pub fn order(&self, given: Option<DateOrder>) -> Result<Order, Damage> {
        if self.has_unknown_word && !self.has_24_hour_clock {
            return Err(Damage::NeedsOption(UNKNOWN_CLOCK));
        }
        let [day_first, month_first, year_first] = &self.objections;
        let is_flawless = |one: &Objections| one.impossible + one.unlikely == 0;
        let only_year_fits =
            is_flawless(year_first) && !is_flawless(day_first) && !is_flawless(month_first);
        if only_year_fits && given.is_none() {
            return Ok(Order::YearMonthDay);
        }
        let rank = |one: &Objections, order| (one.impossible, given != Some(order), one.unlikely);
        let against_day = rank(day_first, DateOrder::DayFirst);
        let against_month = rank(month_first, DateOrder::MonthFirst);
        if against_day == against_month && self.order_matters {
            return Err(Damage::NeedsOption(NEEDS_ORDER));
        }
        Ok(if against_day <= against_month { Order::DayMonthYear } else { Order::MonthDayYear })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_settled_by_all_dates_together_or_not_at_all() {
        let month_first = Some(DateOrder::MonthFirst);
        for (dates, given, expected) in [
            ("1/2/24 3/4/24 13/4/24", None, Some(Order::DayMonthYear)),
            ("1/2/24 3/4/24 4/13/24", None, Some(Order::MonthDayYear)),
            ("1/2/24 3/4/24", None, None),
            ("1/2/24 3/4/24", month_first, Some(Order::MonthDayYear)),
            ("1/2/24 13/4/24", month_first, Some(Order::DayMonthYear)),
            ("11/2/24 3/4/24", None, Some(Order::DayMonthYear)),
            ("2/9/25", None, Some(Order::MonthDayYear)),
            ("5/5/24", None, Some(Order::DayMonthYear)),
            ("24/1/30 24/2/1", None, Some(Order::YearMonthDay)),
            ("2024/1/2", None, Some(Order::DayMonthYear)),
        ] {
            let mut evidence = DateEvidence::default();
            for date in dates.split(' ') {
                let (stamp, _) = Stamp::split(&format!("{date}, 10:00 - ")).unwrap();
                evidence.add(&stamp, true, "2025-06-01".parse().unwrap());
            }
            assert_eq!(evidence.order(given).ok(), expected, "{dates}");
        }
    }

    #[test]
    fn a_clock_time_is_read_with_the_offset_of_its_day() {
        let zone = Zone::parse(Some("America/New_York")).unwrap();
        for (written, expected) in [
            ("9/3/25, 01:30 - ", "2025-03-09T06:30:00Z"),
            ("9/3/25, 03:30 - ", "2025-03-09T07:30:00Z"),
            ("9/3/2568, 03:30 - ", "2025-03-09T07:30:00Z"),
        ] {
            let clock = Order::DayMonthYear.clock_time(&Stamp::split(written).unwrap().0);
            assert_eq!(instant_in(zone, clock.unwrap()), expected.parse().unwrap());
        }
    }
}
