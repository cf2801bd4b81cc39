//! How well each passage matches a question by itself, and whether that is well enough.

use foldhash::HashSet;

use super::{
    Filter, Ranked, Score,
    bm25::{self, WordMatches},
    people::{self, Involvement},
    query::{Query, TermRole},
    similarity::Similarities,
    weights::Weights,
};
use crate::{
    document::{DocumentKind, Part},
    index::{Index, Visible},
};

/// The share of a match that comes from meaning. The rest comes from words.
const MEANING_SHARE: f32 = 0.6;
/// A passage this similar bears on the question with no word in common.
const CLEAR_SIMILARITY: f32 = 0.25;
/// The same, for a question of one word, which a model finds a little like any short text.
const CLEAR_SIMILARITY_TO_A_WORD: f32 = 0.35;
/// A passage this similar may go with others that bear on the question.
const FAINT_SIMILARITY: f32 = 0.15;
/// This is similar enough for a passage that is by or about someone whom the question names.
const SIMILARITY_OF_THE_NAMED: f32 = 0.1;
/// A passage that holds some of the words and is less similar than this uses them in another sense.
const OTHER_SENSE: f32 = 0.15;
/// The share of the topic's weight that a passage must hold to bear on it by words.
const ENOUGH_OF_TOPIC: f32 = 1.0 / 3.0;
/// With this share of the topic's weight, meaning is not asked.
const MOST_OF_TOPIC: f32 = 0.7;
/// A topic weighs no more than this many words that only one passage holds, however long it is.
const LONGEST_TOPIC: f32 = 3.0;
/// In a question of more terms than this, a reference number is only a detail.
const SHORT_QUESTION_TERMS: usize = 12;

/// A mail that holds this many other terms of a question is picked out by them. It is quoted under its
/// sender's whole name, so a name in the question that fits several people does not rule it out.
const TERMS_THAT_PICK_A_MAIL: u8 = 2;

pub struct Matching<'a> {
    index: &'a Index,
    query: &'a Query,
    filter: &'a Filter,
    words: WordMatches,
    similarities: Similarities,
    best_bm25: f32,
    /// The weight of the whole topic, against which a passage's share is taken.
    topic: f32,
    has_topic: bool,
    clear_similarity: f32,
    /// How many terms the question's date has, if a text could spell out the same date.
    date_terms: Option<usize>,
    /// For each person whom the question names, how each passage involves them.
    named: Vec<Vec<Involvement>>,
    /// The same, for the people of the filter.
    required: Vec<Vec<Involvement>>,
    /// The passages that an unclear name rules out.
    unclear: HashSet<usize>,
    /// If the question asks for a reference that is on record, the passages that hold it.
    referenced: HashSet<usize>,
    weights: Weights<'a>,
}

impl<'a> Matching<'a> {
    pub fn new(index: &'a Index, visible: &Visible, query: &'a Query, filter: &'a Filter) -> Self {
        let involvement = |person| people::involvement(index, visible, person);
        let named: Vec<_> = query.people.iter().map(involvement).collect();
        let mut words = bm25::score(index, visible, query);
        let unclear =
            query.unclear.iter().flat_map(|name| people::touched_by(index, visible, name));
        let (picked_out, unclear): (Vec<usize>, Vec<usize>) = unclear.partition(|passage| {
            words.by_passage[*passage].terms_in_mail >= TERMS_THAT_PICK_A_MAIL
        });
        let weight_of_name = bm25::rarity(picked_out.len() + unclear.len(), visible);
        picked_out.into_iter().for_each(|passage| words.by_passage[passage].bm25 += weight_of_name);
        for theirs in &named {
            add_person_as_term(&mut words, visible, theirs);
        }
        let similarities = Similarities::new(index, visible, query.meaning.as_ref());
        let topic = words.topic.min(LONGEST_TOPIC * bm25::rarity(1, visible));
        // When even the best match is poor, it is not made to look perfect.
        let best_bm25 = words.by_passage.iter().map(|one| one.bm25).fold(topic / 2.0, f32::max);
        Matching {
            index,
            query,
            filter,
            best_bm25: best_bm25.max(f32::MIN_POSITIVE),
            words,
            similarities,
            topic,
            has_topic: query.has_topic(),
            clear_similarity: match query.terms.len() {
                1 => CLEAR_SIMILARITY_TO_A_WORD,
                _ => CLEAR_SIMILARITY,
            },
            date_terms: spelled_date_terms(query),
            weights: Weights::new(index, visible, query, &named),
            named,
            required: filter.people.iter().map(involvement).collect(),
            unclear: unclear.into_iter().collect(),
            referenced: referenced(index, visible, query),
        }
    }

    /// Takes the best passages so far as examples of what is meant, and compares the others with them too.
    pub fn learn_from(&mut self, ranked: &[Ranked]) {
        let Some(meaning) = &self.query.meaning else { return };
        let examples = ranked.iter().filter(|one| one.bears).map(|one| one.passage);
        self.similarities.refine(
            self.index,
            meaning,
            examples,
            ranked.iter().map(|one| one.passage),
        );
    }

    /// Whether the filter lets a passage through, and it cannot be about the wrong person.
    pub fn is_allowed(&self, passage: usize) -> bool {
        let document = self.index.document_of(passage);
        let is_summary = !document.kind.is_message() && document.kind != DocumentKind::Claim;
        let involves =
            |people: &[Vec<Involvement>]| people.iter().any(|one| one[passage].is_theirs());
        let is_a_namesakes = self.named.iter().any(|one| one[passage] == Involvement::Namesake);
        self.filter.kinds.contains(&document.kind)
            && (is_summary || self.filter.period.contains(&document.occurred))
            && (self.required.is_empty() || involves(&self.required))
            && (!is_a_namesakes || involves(&self.named))
            && !self.unclear.contains(&passage)
    }

    /// Whether a passage has anything at all to do with the question.
    pub fn is_related(&self, passage: usize) -> bool {
        let is_related = if !self.referenced.is_empty() {
            self.referenced.contains(&passage)
        } else if self.has_topic {
            self.words.by_passage[passage].topic > 0.0 || self.is_similar(passage, FAINT_SIMILARITY)
        } else {
            self.fits_people_and_time(passage)
        };
        is_related && self.is_allowed(passage)
    }

    /// A question with no topic asks for what was said by or of its people, in its period.
    fn fits_people_and_time(&self, passage: usize) -> bool {
        if !matches!(self.index.passage(passage).part, Part::Own | Part::Question) {
            return false;
        }
        let others = self.query.people.iter().zip(&self.named).filter(|(one, _)| !one.is_owner);
        let mut others = others.map(|(_, theirs)| theirs[passage]).peekable();
        let names_someone = others.peek().is_some();
        let fits_people = !names_someone || others.any(Involvement::is_theirs);
        if self.query.periods.is_empty() {
            return fits_people && (names_someone || !self.required.is_empty());
        }
        let spells_the_date =
            self.date_terms == Some(self.words.by_passage[passage].date_terms.into());
        fits_people
            && (spells_the_date || self.query.is_in_period(self.index.document_of(passage), 0))
    }

    /// `least` is the similarity that is asked of a passage which involves nobody named.
    fn is_similar(&self, passage: usize, least: f32) -> bool {
        self.similarities.to_question(passage).is_some_and(|similarity| {
            similarity >= least
                || similarity >= SIMILARITY_OF_THE_NAMED
                    && self.named.iter().any(|theirs| theirs[passage].is_theirs())
        })
    }

    fn bears(&self, passage: usize) -> bool {
        let share_of_topic = self.words.by_passage[passage].topic / self.topic;
        let is_other_sense = self
            .similarities
            .to_question(passage)
            .is_some_and(|similarity| similarity < OTHER_SENSE);
        !self.has_topic
            || !self.referenced.is_empty()
            || self.is_similar(passage, self.clear_similarity)
            || share_of_topic >= if is_other_sense { MOST_OF_TOPIC } else { ENOUGH_OF_TOPIC }
    }

    pub fn weight_of_speaker(&self, passage: usize) -> f32 {
        self.weights.of_speaker(passage)
    }

    pub fn ranked(&self, passage: usize) -> Ranked {
        let words = self.words.by_passage[passage].bm25 / self.best_bm25;
        let meaning = self.similarities.share_of_best(passage);
        let matched = match meaning {
            _ if !self.has_topic => 1.0,
            Some(meaning) => MEANING_SHARE * meaning + (1.0 - MEANING_SHARE) * words,
            None => words,
        };
        let weight = self.weights.of(passage, self.named.iter().map(|theirs| theirs[passage]));
        let is_pleasantry = self.index.passage(passage).part == Part::Pleasantry;
        let score = Score { words, meaning, matched, lift: 0.0, weight };
        let holds_topic = self.words.by_passage[passage].topic > 0.0;
        Ranked {
            passage,
            score,
            bears: self.bears(passage) && !is_pleasantry,
            holds_topic,
            answers: false,
        }
    }
}

/// "21 April" means the same day wherever it is written, and "last week" does not.
fn spelled_date_terms(query: &Query) -> Option<usize> {
    let of_date: Vec<_> = query.terms.iter().filter(|term| term.role == TermRole::Date).collect();
    let has_number = of_date.iter().any(|term| term.text.starts_with(|c: char| c.is_ascii_digit()));
    (has_number && of_date.len() > 1).then_some(of_date.len())
}

/// A person counts like one word of the question, which every passage that involves them holds.
fn add_person_as_term(words: &mut WordMatches, visible: &Visible, theirs: &[Involvement]) {
    let involved: Vec<usize> = visible.numbers().filter(|one| theirs[*one].is_theirs()).collect();
    let weight = bm25::rarity(involved.len(), visible);
    involved.into_iter().for_each(|passage| words.by_passage[passage].bm25 += weight);
}

/// To a model, one order number is much like the next. So a short question that gives a reference
/// which is on record is answered only by the passages that hold it. If none of those has another word
/// of the topic, the number may be a mere amount, and it counts as any word does.
fn referenced(index: &Index, visible: &Visible, query: &Query) -> HashSet<usize> {
    let references = query.references().filter(|_| query.terms.len() <= SHORT_QUESTION_TERMS);
    let holders = references.flat_map(|reference| index.postings.of(reference));
    let holders: HashSet<usize> =
        holders.map(|posting| posting.passage()).filter(|passage| visible.has(*passage)).collect();
    let mut words =
        query.topic().filter(|term| !term.contains(|c: char| c.is_ascii_digit())).peekable();
    let is_reference = words.peek().is_none()
        || words.any(|word| holders.iter().any(|passage| index.postings.holds(word, *passage)));
    if is_reference { holders } else { HashSet::default() }
}
