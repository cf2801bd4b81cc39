//! Finding text that names a person without being linked to them.

use crate::{
    Record,
    record::{Action, Destination, IdentifierKind, Label},
};

/// The shortest name that is looked for. Shorter ones are too often something else.
const SHORTEST: usize = 3;

/// A whole name or address, to be looked for as written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Needle(pub String);

impl Needle {
    /// "My brother" names nobody in particular, and gives no needle.
    pub fn of(label: &Label) -> Vec<Needle> {
        let lowered = (label.kind == IdentifierKind::Email).then(|| label.value.to_lowercase());
        let is_telling =
            label.kind != IdentifierKind::Role && label.value.chars().count() >= SHORTEST;
        [label.value.clone()]
            .into_iter()
            .chain(lowered)
            .filter(|_| is_telling)
            .map(Needle)
            .collect()
    }

    /// Whether it stands in a text as a whole, and not as part of a longer word or address.
    fn is_in(&self, text: &str) -> bool {
        let joins =
            |c: char| (c.is_alphanumeric() && !crate::normalise::is_unspaced(c)) || c == '@';
        let is_address = self.0.contains('@');
        text.match_indices(&self.0).any(|(at, found)| {
            let (before, after) = (&text[..at], &text[at + found.len()..]);
            let goes_on =
                after.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(joins));
            let is_part_of_address =
                is_address && (goes_on || before.ends_with(['.', '-', '_', '+']));
            !(before.ends_with(joins) || after.starts_with(joins) || is_part_of_address)
        })
    }
}

/// Whether a record's own words hold any of the needles.
pub fn names_them(record: &Record, needles: &[Needle]) -> bool {
    let text = match record {
        Record::Source(source) => &source.text,
        Record::Summary(summary) => &summary.text,
        Record::Mention(mention) if mention.resolution.person.is_none() => &format!(
            "{} {}",
            mention.name.as_ref().map_or("", |name| &name.value),
            mention.label.value
        ),
        Record::Operation(operation) => match &operation.action {
            Action::Split { to: Destination::New(name), .. }
            | Action::Assign { to: Destination::New(name), .. } => name,
            _ => return false,
        },
        _ => return false,
    };
    needles.iter().any(|needle| needle.is_in(text))
}
