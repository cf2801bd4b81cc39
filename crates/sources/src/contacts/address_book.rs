//! Handing on the cards of one file, once it is clear what their birthdays mean.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Seek},
};

use kith_domain::record::DateOrder;

use super::{birthday::Birthday, raw_card::RawCard};
use crate::{error::Damage, message::MessageSink};

const UNREADABLE_BIRTHDAY: &str = "A contact's birthday was left out, because it is not a day and \
    a month. Write it as 1988-05-03.";
const AMBIGUOUS_BIRTHDAY: &str = "A contact's birthday was left out, because its file does not show \
    whether the day or the month comes first. Import the file again with --date-order.";

pub struct AddressBook<'a> {
    sink: MessageSink<'a>,
    /// The order of day and month that the user gave. It counts if the file shows none, or both.
    given_order: Option<DateOrder>,
    /// The orders that the birthdays so far have shown.
    shown_orders: Vec<DateOrder>,
    /// The cards with an ambiguous birthday, which wait in a temporary file for the end of the input.
    waiting: Option<BufWriter<File>>,
}

impl<'a> AddressBook<'a> {
    pub fn new(given_order: Option<DateOrder>, sink: MessageSink<'a>) -> Self {
        AddressBook { sink, given_order, shown_orders: Vec::new(), waiting: None }
    }

    /// Takes the card at a byte offset, or the reason why it cannot be read.
    pub fn add(&mut self, offset: u64, card: Result<RawCard, Damage>) {
        let mut card = match card {
            Ok(card) => card,
            Err(damage) => return (self.sink)(offset, Err(damage)),
        };
        let birthday = match Birthday::parse(&card.birthday) {
            Birthday::NotGiven => None,
            Birthday::Unreadable => {
                card.warnings.push(UNREADABLE_BIRTHDAY.to_owned());
                None
            }
            Birthday::Clear { date, shows } => {
                let new_order = shows.filter(|order| !self.shown_orders.contains(order));
                self.shown_orders.extend(new_order);
                Some(date)
            }
            Birthday::Ambiguous { .. } => {
                if let Err(error) = self.hold_back(offset, &card) {
                    (self.sink)(offset, Err(error.into()));
                }
                return;
            }
        };
        (self.sink)(offset, Ok(card.into_message(birthday)));
    }

    fn hold_back(&mut self, offset: u64, card: &RawCard) -> io::Result<()> {
        let waiting = match &mut self.waiting {
            Some(waiting) => waiting,
            none => none.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        Ok(serde_json::to_writer(waiting, &(offset, card))?)
    }

    /// Hands on the cards that were held back.
    pub fn finish(self) -> io::Result<()> {
        let Some(waiting) = self.waiting else { return Ok(()) };
        let mut file = waiting.into_inner()?;
        file.rewind()?;
        let order = match self.shown_orders[..] {
            [only] => Some(only),
            _ => self.given_order,
        };
        for held in serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter() {
            let (offset, mut card): (u64, RawCard) = held?;
            let birthday = match (Birthday::parse(&card.birthday), order) {
                (Birthday::Ambiguous { day_first, .. }, Some(DateOrder::DayFirst)) => {
                    Some(day_first)
                }
                (Birthday::Ambiguous { month_first, .. }, Some(DateOrder::MonthFirst)) => {
                    Some(month_first)
                }
                _ => {
                    card.warnings.push(AMBIGUOUS_BIRTHDAY.to_owned());
                    None
                }
            };
            (self.sink)(offset, Ok(card.into_message(birthday)));
        }
        Ok(())
    }
}
