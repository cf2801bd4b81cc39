//! Scores the built-in extractor on two public data sets: one of dates in text, and one of requests
//! in mail.

use std::{fs, path::Path};

use kith_domain::{
    command::Found,
    record::{Act, Author},
};
use kith_formation::{
    Message,
    dates::{self, Calendar, Day},
};
use serde_json::Value;

use super::score::Share;

/// The least share of the dates in scope that must be read as the data set reads them.
const DATE_FLOOR: f64 = 0.9;

/// The expected dates of one result of the data set, each cut to its precision, if the result names
/// one year, month or day. Times, spans, weeks, repeats and impossible dates give `None`.
fn in_scope(result: &Value) -> Option<Vec<String>> {
    let kind = result.get("TypeName").or(result.get("Typename"))?.as_str()?;
    ["datetimeV2.date", "datetimeV2.daterange"].contains(&kind).then_some(())?;
    let values = result["Resolution"]["values"].as_array()?.iter().map(|value| {
        let timex = value["timex"].as_str()?;
        let is_plain = timex.bytes().all(|byte| byte.is_ascii_digit() || b"X-".contains(&byte))
            || timex.starts_with("XXXX-WXX-") && timex.len() == 10;
        let first = value.get("value").or(value.get("start")).and_then(Value::as_str);
        // A bound such as "before 2018" has its date in the timex alone.
        let date =
            if timex.contains('X') { first.filter(|_| value.get("Mod").is_none())? } else { timex };
        let is_real = first.is_none_or(|first| first.starts_with(char::is_numeric));
        let is_week = timex.len() == 10 && value.get("start").and(value.get("end")).is_some();
        (is_plain && is_real && !is_week && [4, 7, 10].contains(&timex.len()))
            .then(|| date[..timex.len()].to_owned())
    });
    values.collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
}

/// Prints the agreement on dates, and asserts that it reaches `DATE_FLOOR`.
pub fn dates(folder: &Path, shows_faults: bool) {
    let text = fs::read_to_string(folder.join("language/dates.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
    let mut scope = Share::default();
    let mut agreement = Share::default();
    for case in &cases {
        let input = case["Input"].as_str().unwrap();
        let results = case["Results"].as_array().unwrap();
        let today =
            case["Context"]["ReferenceDateTime"].as_str().map_or("2020-01-01", |time| &time[..10]);
        let expected: Option<Vec<_>> = results.iter().map(in_scope).collect();
        let expected = expected.filter(|expected| !expected.is_empty());
        scope.count(expected.is_some());
        let Some(expected) = expected else { continue };
        let found = dates::find(input, Calendar::at(today.parse().unwrap(), None));
        // Kith reads "two months ago" as a month and the data set gives a day, so a day in that
        // month counts as agreeing.
        let agrees = |day: Day, values: &[String]| {
            values.iter().any(|value| {
                *value == day.to_string()
                    || value.len() == 10
                        && value.starts_with(&day.to_string())
                        && ["ago", "in ", "from", "after"]
                            .iter()
                            .any(|word| input.to_lowercase().contains(word))
            })
        };
        let is_read = |values: &Vec<String>| {
            found.iter().filter_map(|date| date.readings).any(|readings| match values.len() {
                1 => agrees(readings.past, values) || agrees(readings.future, values),
                _ => agrees(readings.past, values) && agrees(readings.future, values),
            })
        };
        agreement.count(expected.iter().all(is_read));
        if shows_faults && !expected.iter().all(is_read) {
            let read: Vec<_> = found
                .iter()
                .filter_map(|date| date.readings)
                .map(|readings| format!("{}/{}", readings.past, readings.future))
                .collect();
            println!("  {input} [{today}] {expected:?} read as {read:?}");
        }
    }
    println!("dates.json: {scope} of the cases are in scope; agreement {agreement}");
    assert!(agreement.rate() >= DATE_FLOOR, "agreement on dates is below its floor");
}

/// Prints the agreement on requests in mail. The data set labels any request or proposal, while
/// Kith forms a commitment only from one that is a task.
pub fn intents(folder: &Path) {
    let text = fs::read(folder.join("language/email-intent.tsv")).unwrap();
    let [mut agreement, mut precision, mut recall] = [Share::default(); 3];
    for (label, text) in
        String::from_utf8_lossy(&text).lines().filter_map(|line| line.split_once('\t'))
    {
        let message = Message {
            text,
            author: Author::Other,
            channel: None,
            at: "2020-01-01".parse().unwrap(),
            timezone: None,
            passages: &[],
        };
        let asks = message.extract().found.iter().any(|finding| {
            matches!(finding.found, Found::Commitment { act: Act::Request | Act::Offer, .. })
        });
        agreement.count(asks == (label == "Yes"));
        if asks {
            precision.count(label == "Yes");
        }
        if label == "Yes" {
            recall.count(asks);
        }
    }
    println!("email-intent.tsv: agreement {agreement}; precision {precision}; recall {recall}");
}
