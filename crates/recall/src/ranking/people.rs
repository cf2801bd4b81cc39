//! How each passage stands to the people whom a question names.

use foldhash::HashSet;
use kith_domain::{Id, record::Author};

use super::query::{NamedPerson, Query, UnclearName};
use crate::{
    document::{DocumentKind, Link, LinkKind},
    index::{Index, Visible},
};

/// From the weakest tie to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Involvement {
    #[default]
    None,
    /// It holds one of their names, though nothing says that it means them.
    Named,
    /// It is linked to a namesake of theirs, and not to them.
    Namesake,
    /// It went to them.
    Received,
    /// It is linked to them: it mentions them, or it is a claim about them.
    About,
    Spoke,
}

impl Involvement {
    pub fn is_theirs(self) -> bool {
        !matches!(self, Involvement::None | Involvement::Namesake)
    }
}

/// The links to some people that held at the cutoff.
fn links_to<'a>(index: &'a Index, visible: &Visible, people: &'a [Id]) -> Vec<&'a Link> {
    if people.is_empty() {
        return Vec::new();
    }
    let links = index.links.iter().filter(|(_, link)| people.contains(&link.target));
    links.filter(|(stamp, _)| stamp.holds_at(visible.position)).map(|(_, link)| link).collect()
}

/// One entry for each passage of the index.
pub fn involvement(index: &Index, visible: &Visible, person: &NamedPerson) -> Vec<Involvement> {
    let mut found = vec![Involvement::None; index.passages.len()];
    let mut raise = |passage: usize, to: Involvement| found[passage] = found[passage].max(to);
    let naming = person.aliases.iter().flat_map(|alias| index.holding_all(alias));
    for passage in naming.filter(|passage| visible.has(*passage)) {
        // A mail that names someone once is about them throughout, where a turn may change its subject.
        let document = index.document_of(passage);
        let is_mail = document.kind == DocumentKind::Mail;
        let about_them = if is_mail { document.passages.clone() } else { passage..passage + 1 };
        about_them.for_each(|passage| raise(passage, Involvement::Named));
    }
    let mut sent_by_namesakes = HashSet::default();
    for link in links_to(index, visible, &person.namesakes) {
        sent_by_namesakes.extend((link.kind == LinkKind::Sender).then_some(link.source));
        index.passages_under(link).for_each(|passage| raise(passage, Involvement::Namesake));
    }
    for link in links_to(index, visible, &person.ids) {
        let involvement = match link.kind {
            LinkKind::Sender => Involvement::Spoke,
            LinkKind::Recipient => Involvement::Received,
            _ => Involvement::About,
        };
        index.passages_under(link).for_each(|passage| raise(passage, involvement));
    }
    for document in &index.documents {
        let is_about = |people: &[Id]| document.about.iter().any(|id| people.contains(id));
        let involvement = match document.author {
            Some(Author::Owner) if person.is_owner => Involvement::Spoke,
            Some(Author::Other)
                if person.labels.iter().any(|label| **label == *document.speaker)
                    && !sent_by_namesakes.contains(&document.stamp.record) =>
            {
                Involvement::Spoke
            }
            None if is_about(&person.ids) => Involvement::About,
            None if is_about(&person.namesakes) => Involvement::Namesake,
            None if person.is_owner && document.kind == DocumentKind::Claim => Involvement::Named,
            _ => continue,
        };
        document.passages.clone().for_each(|passage| raise(passage, involvement));
    }
    found
}

impl Query {
    /// Whether a passage is ruled out because it may be about someone whose name is unclear.
    pub fn is_unclear(&self, index: &Index, visible: &Visible, passage: usize) -> bool {
        self.unclear.iter().any(|name| touched_by(index, visible, name).contains(&passage))
    }
}

/// The passages that may be about one of the people whom an unclear name fits.
pub fn touched_by(index: &Index, visible: &Visible, name: &UnclearName) -> HashSet<usize> {
    let mut touched: HashSet<usize> = index.holding_all(&name.terms).collect();
    for link in links_to(index, visible, &name.candidates) {
        if link.kind != LinkKind::Recipient {
            touched.extend(index.passages_under(link));
        }
    }
    for document in &index.documents {
        if document.about.iter().any(|id| name.candidates.contains(id)) {
            touched.extend(document.passages.clone());
        }
    }
    // "Mark Roe" is unclear among the directory's Marks, but not in a message that says "Mark Roe".
    for passage in index.holding_all(&name.full_name).filter(|passage| visible.has(*passage)) {
        index
            .document_of(passage)
            .passages
            .clone()
            .for_each(|passage| _ = touched.remove(&passage));
    }
    touched
}
