//! The factors for what only Kith knows of a passage: whose words they are, whom they involve, and
//! when they were said.

use kith_domain::record::Author;

use super::{people::Involvement, query::Query};
use crate::{
    document::{DocumentKind, Part},
    index::{Index, Visible},
};

/// An assistant's words rank below what people said. They are long, and mostly repeat their question.
const ASSISTANT: f32 = 0.35;
/// The same, when the question asks what the assistant said.
const ASSISTANT_ASKED_FOR: f32 = 0.7;
/// When a question says "I", what others said in a conversation is less likely to be meant.
const NOT_THE_OWNER: f32 = 0.9;
/// A passage that involves none of the people whom the question names.
const NOBODY_NAMED: f32 = 0.55;
/// A passage that only names someone who speaks for themselves elsewhere, as a greeting does.
const NOT_THEIR_WORDS: f32 = 0.6;
/// A passage from the period that the question names.
const IN_PERIOD: f32 = 1.4;
/// People tell of a day for about this many days after it.
const TELLING_DAYS: u32 = 7;

pub struct Weights<'a> {
    index: &'a Index,
    query: &'a Query,
    /// For each person whom the question names, whether they have a turn in any conversation.
    are_speakers: Vec<bool>,
}

impl<'a> Weights<'a> {
    pub fn new(
        index: &'a Index,
        visible: &Visible,
        query: &'a Query,
        named: &[Vec<Involvement>],
    ) -> Self {
        let is_speaker = |theirs: &Vec<Involvement>| {
            let mut spoken = visible.numbers().filter(|one| theirs[*one] == Involvement::Spoke);
            spoken.any(|passage| index.document_of(passage).kind == DocumentKind::Turn)
        };
        Weights { index, query, are_speakers: named.iter().map(is_speaker).collect() }
    }

    /// `involvement` has one entry for each person whom the question names.
    pub fn of(&self, passage: usize, involvement: impl Iterator<Item = Involvement>) -> f32 {
        self.of_part(passage)
            * self.of_speaker(passage)
            * self.of_people(involvement)
            * self.of_time(passage)
    }

    fn of_part(&self, passage: usize) -> f32 {
        match self.index.passage(passage).part {
            Part::Own | Part::Question => 1.0,
            Part::Forwarded => 0.9,
            Part::Quoted | Part::Subject => 0.8,
            Part::Signature | Part::Addresses | Part::Pleasantry => 0.5,
        }
    }

    pub fn of_speaker(&self, passage: usize) -> f32 {
        let document = self.index.document_of(passage);
        let is_about_the_owner = self.query.says_i && self.query.people.is_empty();
        match document.author {
            Some(Author::Assistant) if self.query.asks_what_the_assistant_said => {
                ASSISTANT_ASKED_FOR
            }
            Some(Author::Assistant) => ASSISTANT,
            Some(Author::Other) if is_about_the_owner && document.kind == DocumentKind::Turn => {
                NOT_THE_OWNER
            }
            _ => 1.0,
        }
    }

    fn of_people(&self, involvement: impl Iterator<Item = Involvement>) -> f32 {
        let each = involvement.zip(&self.are_speakers).map(|(one, is_speaker)| match one {
            Involvement::None | Involvement::Namesake => NOBODY_NAMED,
            Involvement::Named | Involvement::About if *is_speaker => NOT_THEIR_WORDS,
            _ => 1.0,
        });
        each.reduce(f32::max).unwrap_or(1.0)
    }

    fn of_time(&self, passage: usize) -> f32 {
        let is_told = self.query.is_in_period(self.index.document_of(passage), TELLING_DAYS);
        if is_told { IN_PERIOD } else { 1.0 }
    }
}
