//! Compares what was formed from a turn with the turn's labels, one claim at a time.

use std::{collections::BTreeMap, fmt};

use kith_domain::record::Predicate;

use super::{corpus::Label, memory::Formed};

/// A count of hits out of a count of cases.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub hits: usize,
    pub all: usize,
}

impl Share {
    /// Counts one more case.
    pub fn count(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.all += 1;
    }

    /// The hits as a fraction of the cases.
    pub fn rate(self) -> f64 {
        self.hits as f64 / self.all as f64
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}% ({}/{})", 100.0 * self.rate(), self.hits, self.all)
    }
}

/// An extractor's scores on a corpus.
#[derive(Default)]
pub struct Score {
    pub precision: Share,
    pub recall: Share,
    /// Of the directed claims that were formed between the right two parties, those that point the
    /// right way.
    pub direction: Share,
    /// Of the dates in the labels that were matched, those that were formed exactly.
    pub dates: Share,
    /// Of the turns with no label, those that formed nothing.
    pub abstentions: Share,
    /// The precision and then the recall, for each kind of label.
    pub by_kind: BTreeMap<String, [Share; 2]>,
}

/// The words of a text in lower case, without articles and possessives. This does not use Kith's
/// own tokeniser, so that a fault in that cannot hide itself.
fn words(text: &str) -> Vec<String> {
    let lowered = text.to_lowercase();
    let all = lowered.split(|c: char| !c.is_alphanumeric());
    all.filter(|word| !["", "s", "my", "our", "the", "a", "her", "his"].contains(word))
        .map(String::from)
        .collect()
}

/// Whether two names mean the same party, which is so if one has all the words of the other.
fn is_same_party(one: &Option<String>, other: &Option<String>) -> bool {
    let [one, other] = [one, other].map(|name| words(name.as_deref().unwrap_or_default()));
    let is_part = |few: &[String], many: &[String]| {
        !few.is_empty() && few.iter().all(|word| many.contains(word))
    };
    one == other || is_part(&one, &other) || is_part(&other, &one)
}

/// Whether a text has a keyword. The keyword may be the start of a word, as "egg" is of "eggs".
fn has_keyword(text: &str, keyword: &str) -> bool {
    let written = words(text);
    words(keyword).iter().all(|part| written.iter().any(|word| word.starts_with(part)))
}

fn is_symmetric(label: &Label) -> bool {
    label.kind == "relationship"
        && label.sort.as_ref().is_some_and(|sort| sort.parse::<Predicate>().unwrap().is_symmetric())
}

/// Whether a formed record makes a label's claim: it has the same kind, sort and parties, and at
/// least half of the keywords. `is_reversed` swaps the label's two parties.
fn is_match(formed: &Label, label: &Label, is_reversed: bool) -> bool {
    let in_person =
        |sort: &Option<String>| sort.as_deref().map(|sort| sort.replace("visit", "meeting"));
    let ends =
        if is_reversed { [&label.object, &label.subject] } else { [&label.subject, &label.object] };
    let text = formed.keywords.join(" ");
    let found = label.keywords.iter().filter(|keyword| has_keyword(&text, keyword)).count();
    let attends = |name: &String| {
        label
            .participants
            .iter()
            .any(|listed| is_same_party(&Some(name.clone()), &Some(listed.clone())))
    };
    (&formed.kind, formed.ended, in_person(&formed.sort))
        == (&label.kind, label.ended, in_person(&label.sort))
        && is_same_party(&formed.subject, ends[0])
        && is_same_party(&formed.object, ends[1])
        && formed.participants.iter().all(attends)
        && 2 * found >= label.keywords.len()
}

impl Score {
    /// Scores one turn, and returns its faults.
    pub fn add(&mut self, formed: &[Formed], labels: &[Label]) -> Vec<String> {
        let mut faults = Vec::new();
        let mut is_found = vec![false; labels.len()];
        for Formed { label: record, is_echo } in formed {
            let fits = |label: &Label| {
                is_match(record, label, false)
                    || is_symmetric(label) && is_match(record, label, true)
            };
            let matches: Vec<usize> = (0..labels.len()).filter(|at| fits(&labels[*at])).collect();
            matches.iter().for_each(|at| is_found[*at] = true);
            if *is_echo {
                continue;
            }
            self.precision.count(!matches.is_empty());
            self.by_kind.entry(record.kind.clone()).or_default()[0].count(!matches.is_empty());
            if record.object.is_some()
                && !is_symmetric(record)
                && (!matches.is_empty() || labels.iter().any(|label| is_match(record, label, true)))
            {
                self.direction.count(!matches.is_empty());
            }
            let Some(label) = matches.first().map(|at| &labels[*at]) else {
                faults.push(format!("extra  {}", brief(record)));
                continue;
            };
            for (expected, given) in
                [(&label.date, &record.date), (&label.valid_to, &record.valid_to)]
            {
                if expected.is_some() {
                    self.dates.count(expected == given);
                    faults.extend(
                        (expected != given)
                            .then(|| format!("date   {given:?} for {}", brief(label))),
                    );
                }
            }
        }
        for (label, is_found) in labels.iter().zip(is_found).filter(|(label, _)| !label.optional) {
            self.recall.count(is_found);
            self.by_kind.entry(label.kind.clone()).or_default()[1].count(is_found);
            faults.extend((!is_found).then(|| format!("missed {}", brief(label))));
        }
        if labels.is_empty() {
            self.abstentions.count(formed.iter().all(|one| one.is_echo));
        }
        faults
    }
}

/// Describes a label in one line.
pub fn brief(label: &Label) -> String {
    let parts = [&label.subject, &label.sort, &label.object, &label.date, &label.valid_to]
        .into_iter()
        .flatten();
    let parts: Vec<&str> =
        parts.chain(&label.participants).chain(&label.keywords).map(String::as_str).collect();
    format!("{}{}: {}", label.kind, if label.ended { " (ended)" } else { "" }, parts.join(" | "))
}
