//! Deciding from an import's options which dates it takes.

use kith_domain::{Instant, Refusal, When, dates::Zone, limits};

use super::request::ImportRequest;

/// The times from `since` up to, but not including, `until`. A bound that is `None` is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DateRange {
    pub since: Option<Instant>,
    pub until: Option<Instant>,
}

impl DateRange {
    /// Reads the range that some options ask for. Dates are taken to be in UTC.
    ///
    /// If they give neither a range nor `all`, it starts at midnight 90 days ago. But if no message of
    /// the input has a date, that would take nothing, and so the range is open.
    pub fn of(
        options: &ImportRequest,
        input_has_dates: bool,
        now: Instant,
    ) -> Result<DateRange, Refusal> {
        let since = start_of("since", options.since.as_deref())?;
        let until = start_of("until", options.until.as_deref())?;
        match (since, until) {
            (None, None) if options.all || !input_has_dates => Ok(DateRange::default()),
            (None, None) => {
                let first_day = now.minus_days(limits::DEFAULT_IMPORT_DAYS).day();
                Ok(DateRange { since: first_day.parse().ok(), until: None })
            }
            _ if options.all => Err(Refusal::invalid("all", "cannot be given with a range")),
            (Some(since), Some(until)) if since >= until => {
                Err(Refusal::invalid("until", "must be after `since`"))
            }
            _ => Ok(DateRange { since, until }),
        }
    }

    /// Whether a message that was sent at this time is taken. One with no time is taken only if both
    /// bounds are open.
    pub fn contains(&self, sent_at: Option<Instant>) -> bool {
        self.since.is_none_or(|since| sent_at.is_some_and(|at| at >= since))
            && self.until.is_none_or(|until| sent_at.is_some_and(|at| at < until))
    }
}

/// The first instant of a date, such as midnight on 1 March for `2024-03`.
fn start_of(field: &str, text: Option<&str>) -> Result<Option<Instant>, Refusal> {
    Ok(When::parse_optional(field, text, Zone::UTC)?.map(|date| date.from))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An empty text stands for no time.
    fn time(text: &str) -> Option<Instant> {
        (!text.is_empty()).then(|| text.parse().unwrap())
    }

    fn range(since: &str, until: &str) -> DateRange {
        DateRange { since: time(since), until: time(until) }
    }

    fn options(since: &str, until: &str, all: bool) -> ImportRequest {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        ImportRequest { since: given(since), until: given(until), all, ..Default::default() }
    }

    #[test]
    fn options_give_a_range_or_are_refused() {
        let now = time("2025-04-01T15:00:00Z").unwrap();
        for (options, input_has_dates, expected) in [
            (options("", "", false), true, Some(range("2025-01-01", ""))),
            (options("", "", false), false, Some(range("", ""))),
            (options("", "", true), true, Some(range("", ""))),
            (options("2024-03", "", false), true, Some(range("2024-03-01", ""))),
            (options("", "2020-05-06", false), true, Some(range("", "2020-05-06"))),
            (options("2024-03-01", "", true), true, None),
            (options("2024-03-01", "2024-03-01", false), true, None),
            (options("soon", "", false), true, None),
        ] {
            assert_eq!(DateRange::of(&options, input_has_dates, now).ok(), expected, "{options:?}");
        }
    }

    #[test]
    fn a_range_includes_its_start_and_not_its_end() {
        let march = range("2024-03-01", "2024-04-01");
        for (range, sent_at, expected) in [
            (march, "2024-02-29T23:59:59Z", false),
            (march, "2024-03-01", true),
            (march, "2024-04-01", false),
            (march, "", false),
            (range("", ""), "", true),
        ] {
            assert_eq!(range.contains(time(sent_at)), expected, "{sent_at}");
        }
    }
}
