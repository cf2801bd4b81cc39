//! Reading the date and time with which each entry of an export begins.
//!
//! WhatsApp writes them as the phone's language does, so the separators, the digits and the words
//! for the time of day all vary.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// White space, and the marks that set the direction of text.
const GAP: &str = r"[\s\p{Cf}]*";

/// The words that go with a twelve-hour clock, without spaces or dots. Each list has the first of
/// the twelve hours that its words can mean, so "1 at night" is 01:00 and "11 at night" is 23:00.
const DAY_PERIODS: [(u16, &str); 4] = [
    (
        0,
        "am vorm fm ap dop de öö πμ дп sa pg ص قظ قبلازظهر לפנהצ पूर्वाह्न सुबह 上午 凌晨 清晨 早上 午前 \
         오전 새벽 inthemorning morgens vormittags delamañana delamadrugada damanhã damadrugada \
         dumatin утра",
    ),
    (6, "noon mittags mediodía delmediodía meiodia दोपहर 中午 дня"),
    (
        12,
        "pm nachm em ip odp du ös μμ пп ch ptg م بظ بعدازظهر אחהצ अपराह्न शाम 下午 傍晚 午後 오후 \
         저녁 intheafternoon intheevening nachmittags abends delatarde datarde delaprèsmidi dusoir \
         вечера",
    ),
    (18, "atnight midnight nachts delanoche danoite meianoite रात 晚上 午夜 밤 ночи"),
];
/// The words that some languages put around a time of a 24-hour clock, such as "klo" in Finnish.
const FILLERS: [&str; 13] =
    ["", "klo", "kl", "um", "uhr", "à", "às", "at", "h", "г", "ч", "гч", "น"];

/// The pattern for a date that is followed by a time, and the one for the reverse.
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let separator = format!("{GAP}[./-]{GAP}");
    let date = format!(r"(?<a>\d{{1,4}}){separator}(?<b>\d{{1,2}}){separator}(?<c>\d{{1,4}})");
    let time = r"(?<hour>\d{1,2})[:.](?<minute>\d{2})(?:[:.](?<second>\d{2}))?";
    let start = format!(r"^{GAP}(?<open>\[)?{GAP}");
    let between = r"(?<before>[^\d\[\]]{1,20})";
    let end = r"(?<after>[^\d\[\]:]{0,20}?)(?:(?<close>\])|(?<dash>\s[-–]\s)|:\s)";
    [format!("{start}{date}{between}{time}{end}"), format!("{start}{time}{between}{date}{end}")]
        .map(|pattern| Regex::new(&pattern).expect("the pattern is fixed, and is tested"))
});

/// How an export sets off its dates. It is the same for all entries of one export.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// Android writes `DATE - `. iOS writes `[DATE] `, and once wrote `DATE: `.
    pub is_android: bool,
    has_brackets: bool,
    is_time_first: bool,
}

/// The date and time of an entry, as they are written.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub layout: Layout,
    /// The three numbers of the date, in the order in which they are written.
    pub date: [u16; 3],
    /// The hour, from 0 to 23 if the time is a real one.
    pub hour: u16,
    pub minute: u16,
    pub second: u16,
    /// Whether an unknown word stands beside the time. It could mean "in the afternoon".
    pub has_unknown_word: bool,
}

impl Stamp {
    /// Splits a line into the stamp with which it begins, and the rest.
    pub fn split(line: &str) -> Option<(Stamp, &str)> {
        let mut patterns = PATTERNS.iter().enumerate();
        let (index, found) =
            patterns.find_map(|(index, pattern)| Some((index, pattern.captures(line)?)))?;
        let has = |name| found.name(name).is_some();
        if has("open") != has("close") {
            return None;
        }
        let words = [letters(&found["before"]), letters(&found["after"])];
        let period = words.iter().find_map(|word| first_hour_of(word));
        let hour = number(&found, "hour");
        let stamp = Stamp {
            layout: Layout {
                is_android: has("dash"),
                has_brackets: has("open"),
                is_time_first: index == 1,
            },
            date: ["a", "b", "c"].map(|name| number(&found, name)),
            hour: period.filter(|_| hour <= 12).map_or(hour, |first| hour_of_day(hour, first)),
            minute: number(&found, "minute"),
            second: number(&found, "second"),
            has_unknown_word: period.is_none()
                && words.iter().any(|word| !FILLERS.contains(&word.as_str())),
        };
        Some((stamp, &line[found.get(0)?.end()..]))
    }
}

/// The letters of a text in lower case, with the joining mark that Hindi words need.
fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphabetic() || *c == '\u{94d}').collect()
}

fn first_hour_of(word: &str) -> Option<u16> {
    if word.is_empty() {
        return None;
    }
    let has_word = |words: &str| words.split(' ').any(|known| known == word);
    DAY_PERIODS.iter().find(|(_, words)| has_word(words)).map(|(first, _)| *first)
}

/// The hour, among the twelve from `first` on, that a twelve-hour clock shows as `shown`.
fn hour_of_day(shown: u16, first: u16) -> u16 {
    (first + (shown + 24 - first) % 12) % 24
}

/// Reads a group of digits in any script. A group that is absent is zero.
fn number(found: &Captures, name: &str) -> u16 {
    // The code point of a zero ends in 6 in the scripts of India, and in 0 in the others.
    let digit = |c: char| match u32::from(c) {
        code @ 0x966..=0xdef => (code - 6) % 16,
        code => code % 16,
    };
    let digits = found.name(name).map_or("", |digits| digits.as_str());
    digits.chars().fold(0, |number, c| number * 10 + digit(c) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_read_as_each_language_writes_it() {
        for (start, date, hour) in [
            ("14/03/2025, 21:05 - ", [14, 3, 2025], 21),
            ("3/14/25, 12:05\u{202f}AM - ", [3, 14, 25], 0),
            ("\u{200e}[3/14/25, 12:05:09 PM] ", [3, 14, 25], 12),
            ("14/3/25 9:05 p.\u{a0}m. - ", [14, 3, 25], 21),
            ("14.03.25, 1:05 nachts - ", [14, 3, 25], 1),
            ("14.03.25, 1:05 mittags - ", [14, 3, 25], 13),
            ("14.3.2025 klo 9.05 - ", [14, 3, 2025], 9),
            ("14-03-25 21:05:00: ", [14, 3, 25], 21),
            ("2025. 3. 14. 오후 9:05 - ", [2025, 3, 14], 21),
            ("[2025/3/14 晚上11:05:00] ", [2025, 3, 14], 23),
            ("١٤\u{200f}/٣\u{200f}/٢٠٢٥، ٩:٠٥ م - ", [14, 3, 2025], 21),
            ("१४/३/२५, ९:०५ अपराह्न - ", [14, 3, 25], 21),
            ("21:05, 14/03/2025 - ", [14, 3, 2025], 21),
        ] {
            let line = format!("{start}Bo: at 10:30 - or later");
            let (stamp, rest) = Stamp::split(&line).expect(start);
            assert_eq!((stamp.date, stamp.hour, stamp.minute), (date, hour, 5), "{start}");
            assert_eq!(rest.trim(), "Bo: at 10:30 - or later");
            assert!(!stamp.has_unknown_word, "{start}");
        }
    }

    #[test]
    fn a_line_that_only_holds_a_date_has_no_stamp() {
        for line in ["2025-03-14 10:30:00", "14/03/2025 - Bo: hello", "[14/03/25, 10:30 - Bo: hi"] {
            assert!(Stamp::split(line).is_none(), "{line}");
        }
    }
}
