//! The columns of an address book, and reading a row by them.

use kith_domain::command::RelatedName;

use super::{formula::unguard, headers::Column};
use crate::{
    contacts::{
        name::is_title,
        raw_card::{RawCard, is_fax},
    },
    error::Damage,
};

/// Google puts this between several values in one cell.
pub const SEPARATOR: &str = " ::: ";
/// A cell with more bytes than this is not a header.
const HEADER_BYTES: usize = 100;

pub struct Layout {
    pub headers: Vec<String>,
    /// What each column holds. It is `None` for a column that is not kept.
    columns: Vec<Option<Column>>,
}

fn values_in(cell: &str) -> impl Iterator<Item = String> {
    cell.split(SEPARATOR.trim()).map(|value| value.trim().to_owned())
}

impl Layout {
    /// Returns the layout that a row describes, if it is the header row of an address book.
    pub fn of(headers: &[String]) -> Option<Layout> {
        let column =
            |header: &String| (header.len() <= HEADER_BYTES).then(|| Column::headed(header))?;
        let columns = headers.iter().map(column).collect();
        let layout = Layout { headers: headers.to_vec(), columns };
        layout.is_address_book().then_some(layout)
    }

    /// Adds columns that have no header at the start.
    pub fn prepend_unnamed(&mut self, count: usize) {
        self.headers.splice(..0, vec![String::new(); count]);
        self.columns.splice(..0, vec![None; count]);
    }

    fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    /// An address book has names, and addresses or numbers. Names with only birthdays or employers
    /// count if at least half of the columns are known.
    fn is_address_book(&self) -> bool {
        let has_personal_name =
            [Column::FullName, Column::Given, Column::Family].into_iter().any(|one| self.has(one));
        let known = self.columns.iter().flatten().count();
        let is_mostly_known =
            known * 2 >= self.headers.iter().filter(|one| !one.is_empty()).count();
        let has_details =
            self.has(Column::Birthday) || has_personal_name && self.has(Column::Organization);
        (has_personal_name || self.has(Column::Name))
            && (self.has(Column::Email)
                || self.has(Column::Phone)
                || has_details && is_mostly_known)
            && !self.has(Column::Unrelated)
    }

    /// Reads a row. It may lack empty cells at its end, as some apps write it.
    pub fn card(&self, cells: &[String]) -> Result<RawCard, Damage> {
        if cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            return Err(Damage::Malformed("a row has more cells than there are headers"));
        }
        if cells.len() == 1 {
            return Err(Damage::Malformed("a row is not divided into cells"));
        }
        let mut card = RawCard::default();
        let mut label = "";
        for (column, cell) in self.columns.iter().zip(cells) {
            let cell = unguard(cell);
            if let Some(column) = column.filter(|_| !cell.is_empty()) {
                self.add(&mut card, column, cell, label);
            }
            label = if *column == Some(Column::Label) { cell } else { "" };
        }
        if let Some(month) = self.cell(cells, Column::BirthMonth)
            && card.birthday.parse::<u8>().is_ok()
        {
            let year = self.cell(cells, Column::BirthYear).unwrap_or("-");
            card.birthday = format!("{year}-{month}-{}", card.birthday);
        }
        Ok(card)
    }

    /// The first cell of a row that is in such a column and is not empty.
    fn cell<'a>(&self, cells: &'a [String], column: Column) -> Option<&'a str> {
        let mut pairs = self.columns.iter().zip(cells);
        let found = pairs.find(|(kind, cell)| **kind == Some(column) && !cell.is_empty());
        found.map(|(_, cell)| cell.as_str())
    }

    /// Whether the rows after the header can be contacts. A line of a letter may happen to read
    /// "name, phone", but the lines after it are not divided, or have no address or number.
    pub fn suits<'a>(&self, rows: impl Iterator<Item = &'a Vec<String>>) -> bool {
        let is_contact = |cells: &&Vec<String>| {
            let address = self.cell(cells, Column::Email).or(self.cell(cells, Column::Phone));
            let is_address = |text: &str| text.contains(|c: char| c == '@' || c.is_numeric());
            cells.len() >= self.columns.len().max(3)
                || cells.len() > 1 && address.is_none_or(is_address)
        };
        let mut rows = rows.filter(|cells| !cells.is_empty()).peekable();
        rows.peek().is_none() || rows.any(|cells| is_contact(&cells))
    }

    fn add(&self, card: &mut RawCard, column: Column, cell: &str, label: &str) {
        let set_once = |field: &mut String| {
            if field.is_empty() {
                cell.clone_into(field);
            }
        };
        // One label may stand for all the values of a cell, or each may have its own.
        let labels: Vec<_> = values_in(label).collect();
        let labelled = values_in(cell).zip(labels.iter().cycle());
        match column {
            Column::Name => match (self.has(Column::Given), self.has(Column::Family)) {
                (true, false) => set_once(&mut card.name.family),
                (false, true) => set_once(&mut card.name.given),
                _ => set_once(&mut card.name.full),
            },
            Column::FullName => set_once(&mut card.name.full),
            Column::Prefix => set_once(&mut card.name.prefix),
            Column::Given => set_once(&mut card.name.given),
            Column::Middle => set_once(&mut card.name.middle),
            Column::Family => set_once(&mut card.name.family),
            Column::Suffix => set_once(&mut card.name.suffix),
            Column::Title if self.has(Column::JobTitle) || is_title(cell) => {
                set_once(&mut card.name.prefix);
            }
            Column::Title | Column::JobTitle => set_once(&mut card.title),
            Column::OtherName => card.other_names.extend(values_in(cell)),
            Column::Email => card.emails.extend(values_in(cell)),
            Column::Phone => {
                card.phones.extend(labelled.filter(|(_, label)| !is_fax(label)).map(|one| one.0));
            }
            Column::Organization => set_once(&mut card.organization),
            Column::Birthday => set_once(&mut card.birthday),
            Column::Note => card.notes.push(cell.to_owned()),
            Column::Groups => {
                let groups = values_in(cell).map(|group| group.trim_start_matches("* ").to_owned());
                card.groups.extend(groups);
            }
            Column::Uid if is_personal_id(cell) => set_once(&mut card.uid),
            Column::Related => card.related.extend(
                labelled.map(|(name, label)| RelatedName { name, relation: label.clone() }),
            ),
            Column::RelatedAs(relation) => card.related.extend(
                cell.split([';', ','])
                    .map(|name| RelatedName { name: name.into(), relation: relation.into() }),
            ),
            Column::BirthYear
            | Column::BirthMonth
            | Column::Uid
            | Column::Label
            | Column::Unrelated => {}
        }
    }
}

/// Whether an id or a link belongs to one person in every file. A row number or a firm's site does not.
fn is_personal_id(cell: &str) -> bool {
    cell.starts_with("urn:uuid:") || cell.contains("linkedin.com/in/")
}
