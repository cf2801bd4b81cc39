//! The posts that a clause gives its subject in an organization.

use std::ops::Range;

use kith_domain::record::Predicate;

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    dates::Precision,
    lexicon::Class,
    token::{Shape, Token},
};

const TRADE_MODIFIERS: usize = 4;
/// People join these as members, and seldom as employees.
#[rustfmt::skip]
const MEMBERSHIPS: &[&str] = &[
    "association", "society", "club", "guild", "union", "league", "party", "church", "choir", "community", "forum",
    "network", "circle", "gym", "library", "committee", "workshop", "course", "program", "programme", "challenge",
];

/// One thing that a clause says of its subject and an organization.
pub(super) struct Post {
    pub predicate: Predicate,
    pub company: Range<usize>,
    pub ends: bool,
}

impl Sentence<'_> {
    /// The noun for a job or an office that heads the words from `at` on.
    pub(super) fn trade_at(&self, at: usize) -> Option<usize> {
        let is_trade = |token: &Token| {
            token.word.is_any(&[Class::Job, Class::Founder, Class::Investor, Class::Trustee])
                || token.among(&["partner", "owner", "employee"])
                || token.text.len() > 7
                    && ["ologist", "grapher", "ician", "maker", "smith", "therapist"]
                        .iter()
                        .any(|ending| token.text.ends_with(ending))
        };
        let start = self.tokens.skip(at, |token| {
            token.among(&["a", "an", "the", "our", "their", "its"]) || token.has(Class::Adverb)
        });
        let end = self
            .tokens
            .skip(start, |token| {
                token.is_content() && !token.is_form(crate::lexicon::form::THIRD) || token.is("-")
            })
            .min(start + TRADE_MODIFIERS + 1);
        let end = (start..end).find(|at| self.date_at(*at).is_some()).unwrap_or(end);
        let head = (start..end).rfind(|at| is_trade(self.tokens.at(*at)))?;
        (head + 1 == end || !self.tokens.at(head + 1).word.is_noun()).then_some(head)
    }

    /// Whether some words have "as a nurse", or the like.
    pub(super) fn has_trade(&self, mut range: Range<usize>) -> bool {
        range.any(|at| self.tokens.at(at).is("as") && self.trade_at(at + 1).is_some())
    }

    pub(super) fn company_after(
        &self,
        range: Range<usize>,
        prepositions: &[&str],
    ) -> Option<Range<usize>> {
        let mut places = range.filter(|at| self.tokens.at(*at).among(prepositions));
        // A name after "in" or "to" is as likely a place.
        places.find_map(|at| {
            self.company_at(at + 1).filter(|name| {
                !self.tokens.at(at).among(&["in", "to"]) || self.is_plainly_company(name)
            })
        })
    }

    fn board(&self, clause: &Clause) -> Option<Range<usize>> {
        let board = self.tokens.find(clause.rest(), |token| token.has(Class::Board))?;
        let of = self.tokens.skip(board + 1, |token| token.among(&["member", "seat", "chair"]));
        let of = of
            + 2 * usize::from(
                self.tokens.spell(of, "of directors") || self.tokens.spell(of, "of trustees"),
            );
        let before = || {
            let names = clause.rest().filter(|at| *at < board).filter_map(|at| self.company_at(at));
            names.map(|name| name.start..name.end.min(board)).find(|name| {
                name.end + usize::from(self.tokens.at(name.end).is("'s")) == board
                    && !name.is_empty()
            })
        };
        let named = self.company_after(of..of + 1, &["of", "at", "for"]).or_else(before);
        named.or((self.tokens.before(board).among(&["its", "their", "that", "the"])
            && self.discourse.company.is_some())
        .then_some(0..0))
    }

    pub(super) fn is_let_go(&self, clause: &Clause) -> bool {
        let idiom =
            ["made redundant", "let go"].iter().any(|words| self.tokens.spell(clause.head, words));
        clause.is_passive && (idiom || clause.is(Class::Dismiss))
    }

    /// "Left Acme early" and "left Acme at 5 to pick up the kids" tell of a day's end, and not of a job's.
    fn is_going_home(&self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        clause.rest().any(|at| {
            let is_time_of_day = tokens.at(at).among(&[
                "early",
                "late",
                "tonight",
                "noon",
                "lunchtime",
                "morning",
                "afternoon",
                "evening",
            ]) && self.date_at(at + 1).is_none_or(|date| {
                date.readings.is_none_or(|both| both.past.precision == Precision::Day)
            });
            let is_clock = tokens.at(at).among(&["at", "around"])
                && tokens.at(at + 1).shape == Shape::Number
                && tokens.at(at + 1).text.len() < 3;
            let is_errand = ["to pick", "to get", "to catch", "for lunch", "for the day"]
                .iter()
                .any(|words| tokens.spell(at, words));
            is_time_of_day || is_clock || is_errand
        })
    }

    pub(super) fn posts(&self, clause: &Clause) -> Vec<Post> {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let tokens = self.tokens;
        let rest = clause.head + 1..self.tail(clause.rest()).max(clause.head + 1);
        let next = self.past_asides(
            tokens.skip(clause.head + 1, |token| token.among(&["not", "no", "longer"])),
        );
        let post = |predicate, company: Option<Range<usize>>, ends| {
            Vec::from_iter(company.map(|company| Post { predicate, company, ends }))
        };
        let direct = || self.company_at(next);
        let after = |prepositions: &[&str]| self.company_after(rest.clone(), prepositions);
        // In "left Ana a note", the name is not what was left.
        let is_whole = |name: &Range<usize>| {
            let next = tokens.at(name.end);
            !next.is_content() && !next.word.is_any(&[Class::Determiner, Class::Possessive])
                || self.date_at(name.end).is_some()
        };
        let is_down = !["step", "stand"].contains(&clause.verb.lemma)
            || tokens.at(clause.head + 1).among(&["down", "off"]);
        let leaves = clause.is(Class::Leave) && !self.is_going_home(clause)
            || clause.is(Class::Resign) && is_down
            || self.is_let_go(clause)
            || clause.verb.lemma == "finish" && tokens.at(clause.head + 1).is("up");
        let has_position = tokens.any(rest.start..rest.start + 5, |token| {
            token.has(Class::Position) && !token.among(&["day", "week", "shift"])
        });
        if let Some(company) = self.board(clause).filter(|_| leaves || clause.is(Class::Sit)) {
            return post(BoardMember, Some(company), leaves);
        }
        let is_acting = clause.verb.lemma == "serve" && tokens.at(next).is("as");
        let next = next + usize::from(is_acting);
        if let Some(trade) = self
            .trade_at(next)
            .filter(|_| clause.is_copula() || is_acting || clause.verb.lemma == "become")
        {
            let predicate = [
                (Class::Founder, Founder),
                (Class::Investor, Investor),
                (Class::Trustee, BoardMember),
            ]
            .into_iter()
            .find(|(class, _)| tokens.any(next..trade + 1, |token| token.has(*class)));
            let links: &[&str] = if predicate.is_some()
                || tokens.at(trade).text.len() <= 3
                || tokens.at(trade).among(&["president", "owner"])
            {
                &["at", "of", "for", "with"]
            } else {
                &["at", "for", "with", "in"]
            };
            let company = if predicate.is_some_and(|(_, found)| found == Investor)
                && tokens.at(trade + 1).is("in")
            {
                self.company_at(trade + 2)
            } else {
                after(links)
            };
            let is_studying = tokens.at(trade).among(&[
                "student",
                "undergrad",
                "undergraduate",
                "freshman",
                "sophomore",
            ]);
            let is_past =
                tokens.any(next..trade, |token| token.has(Class::Former) || token.is("retired"));
            return post(
                predicate.map_or(Employment, |(_, predicate)| predicate),
                company.filter(|_| !is_studying),
                is_past,
            );
        }
        match () {
            () if leaves => {
                let left = direct().filter(is_whole).or_else(|| {
                    after(&["from", "by", "at", "of"])
                        .filter(|_| has_position || !clause.is(Class::Leave))
                });
                let joined = left
                    .as_ref()
                    .and_then(|left| self.company_after(left.end..rest.end, &["for", "join"]));
                [post(Employment, left, true), post(Employment, joined, false)]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            () if clause.is(Class::Establish) && !clause.is_passive => {
                post(Founder, direct(), false)
            }
            () if clause.is(Class::Invest) && clause.verb.lemma == "invest"
                || clause.is(Class::Put)
                    && tokens.any(rest.clone(), |token| {
                        token.has(Class::Money) || token.among(&["$", "£", "€"])
                    }) =>
            {
                let into = rest
                    .clone()
                    .filter(|at| tokens.at(*at).among(&["in", "into"]))
                    .find_map(|at| self.company_at(at + 1));
                post(Investor, into, false)
            }
            () if clause.verb.lemma == "promote" && clause.is_passive => {
                post(Employment, after(&["at"]), false)
            }
            () if clause.verb.lemma == "accept" && tokens.at(next + 1).is("offer") => {
                let is_sale = tokens.any(rest.clone(), |token| token.is("on"));
                post(Employment, after(&["from", "at", "with"]).filter(|_| !is_sale), false)
            }
            () if clause.is(Class::Join) => {
                let is_employer = |name: &Range<usize>| {
                    let is_for_members = tokens.any(name.clone(), |token| token.among(MEMBERSHIPS));
                    is_whole(name) && (!is_for_members || self.has_trade(rest.clone()))
                };
                post(Employment, direct().filter(is_employer), false)
            }
            () if clause.is(Class::Switch)
                && after(&["from"]).is_some()
                && !tokens.at(next).is("house") =>
            {
                let from = after(&["from"]);
                let to = from.as_ref().and_then(|from| {
                    tokens.at(from.end).is("to").then(|| self.company_at(from.end + 1))?
                });
                // A brand's name is as often its product's: "switched from Outlook to Gmail".
                let is_firm = |name: &Range<usize>| {
                    tokens.any(name.clone(), |token| token.has(Class::OrganizationWord))
                };
                let is_work = from.iter().chain(&to).any(is_firm)
                    || !clause.subject.contains(&Ref::Author)
                        && from.iter().chain(&to).any(|name| self.is_plainly_company(name))
                    || has_position
                    || tokens.at(next).is("jobs")
                    || !clause.subject.contains(&Ref::Author)
                        && !clause.is(Class::Relocate)
                        && clause.verb.lemma != "go";
                [post(Employment, from, true), post(Employment, to, false)]
                    .into_iter()
                    .flatten()
                    .filter(|_| is_work)
                    .collect()
            }
            () if clause.is(Class::Switch) && clause.verb.lemma != "go" => post(
                Employment,
                after(&["to"]).filter(|name| {
                    !tokens.at(name.start).has(Class::Brand) || clause.subject != [Ref::Author]
                }),
                false,
            ),
            () if clause.is(Class::Work) && !tokens.at(next).among(&["out", "on"])
                || clause.is(Class::Hire) && clause.is_passive =>
            {
                let there = (tokens.at(next).is("there") && self.discourse.company.is_some())
                    .then_some(0..0);
                let with = || {
                    after(&["with"]).filter(|name| {
                        self.is_plainly_company(name)
                            && !tokens.at(name.start).has(Class::Brand)
                            && !clause.is_progressive
                    })
                };
                post(Employment, after(&["at", "for", "in", "by"]).or(there).or_else(with), false)
            }
            () if (clause.is(Class::Serve)
                || (clause.is(Class::Manage) || clause.verb.lemma == "run")
                    && after(&["at"]).is_some_and(|name| self.is_plainly_company(&name)))
                && (clause.tense != Tense::Past
                    || clause.is_perfect
                    || !clause.is(Class::Task)) =>
            {
                post(Employment, after(&["at", "for"]), false)
            }
            () if clause.is(Class::Begin)
                && (tokens.at(next).among(&["at", "with", "as", "working", "work"])
                    || has_position)
                || clause.is(Class::Land) && has_position =>
            {
                post(Employment, after(&["at", "with", "for"]), false)
            }
            () if clause.is(Class::Launch) && clause.tense == Tense::Past => {
                // "Started her own firm, Brightway".
                let apposed = (next..next + 4).find(|at| {
                    tokens.at(*at).among(&["company", "business", "firm", "startup", "agency"])
                        && tokens.at(at + 1).is(",")
                });
                if let Some(name) = apposed.and_then(|at| self.company_at(at + 2)) {
                    return post(Founder, Some(name), false);
                }
                let is_set_up = tokens.at(next).is("up");
                let name = self.company_at(next + usize::from(is_set_up));
                post(
                    Founder,
                    name.filter(|name| {
                        (self.is_plainly_company(name)
                            || tokens.any(name.end..rest.end, |token| token.is("together")))
                            && !tokens.at(name.start).has(Class::Brand)
                            && name.len() > 1
                            || tokens.before(name.start).is("called")
                    }),
                    false,
                )
            }
            () if clause.is(Class::Cease) && tokens.at(next).is("working") => {
                post(Employment, after(&["at", "for"]), true)
            }
            () if clause.is_copula() && tokens.at(next).among(&["at", "with"]) => {
                let is_lasting = clause.is_perfect
                    || clause.has_ceased
                    || clause.tense == Tense::Present
                        && tokens.any(clause.range.clone(), |token| token.among(&["now", "still"]));
                let is_dated = self.date_after(&clause.range, &["from", "until"]).is_some();
                post(
                    Employment,
                    self.company_at(next + 1).filter(|name| {
                        is_lasting
                            || is_dated
                            || clause.tense == Tense::Present
                                && tokens.at(next).is("with")
                                && self.is_plainly_company(name)
                    }),
                    false,
                )
            }
            () => Vec::new(),
        }
    }
}
