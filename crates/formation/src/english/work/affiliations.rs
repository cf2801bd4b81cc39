//! Reads which organizations a clause links its subject to, and how: as an employee, a founder, an
//! investor or a board member.

use std::ops::Range;

use kith_domain::record::Predicate;

use super::Affiliation;
use crate::{
    dates::Precision,
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        sentence::Sentence,
    },
    lexicon::Class,
    text::token::Shape,
};

/// Kinds of organization that people join as members, and seldom as employees.
#[rustfmt::skip]
const MEMBERSHIPS: &[&str] = &[
    "association", "society", "club", "guild", "union", "league", "party", "church", "choir", "community", "forum",
    "network", "circle", "gym", "library", "committee", "workshop", "course", "program", "programme", "challenge",
];

/// A clause, with the parts of it that the rules in this file share.
struct WorkClause<'a> {
    clause: &'a Clause,
    /// The words that belong to the verb.
    rest: Range<usize>,
    /// The first of those that is not a negation, an adverb or a date.
    next: usize,
    /// A word such as "job" or "role" comes soon after the verb.
    has_position: bool,
}

impl Sentence<'_> {
    /// The affiliations that a clause states. "Left Acme for Globex" states two.
    pub(super) fn affiliations(&self, clause: &Clause) -> Vec<Affiliation> {
        let tokens = self.tokens;
        let rest = clause.head + 1..self.complement_end(clause.rest()).max(clause.head + 1);
        let next = self.skip_adverbs_and_dates(
            tokens.skip(clause.head + 1, |token| token.among(&["not", "no", "longer"])),
        );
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
            return Affiliation::list(Predicate::BoardMember, Some(company), leaves);
        }
        let is_acting = clause.verb.lemma == "serve" && tokens.at(next).is("as");
        let next = next + usize::from(is_acting);
        if let Some(noun) = self
            .job_noun_at(next)
            .filter(|_| clause.is_copula() || is_acting || clause.verb.lemma == "become")
        {
            return self.affiliation_by_title(rest, next, noun);
        }
        let work = WorkClause { clause, rest, next, has_position };
        if leaves { self.jobs_left(&work) } else { self.affiliations_by_verb(&work) }
    }

    /// Picks the rule for a verb that does not mean leaving. The first that fits is used.
    fn affiliations_by_verb(&self, work: &WorkClause) -> Vec<Affiliation> {
        use Predicate::{Employment, Founder, Investor};
        let WorkClause { clause, ref rest, next, has_position } = *work;
        let tokens = self.tokens;
        let after = |prepositions: &[&str]| self.company_after(rest.clone(), prepositions);
        let job = |company| Affiliation::list(Employment, company, false);
        match () {
            () if clause.is(Class::Establish) && !clause.is_passive => {
                Affiliation::list(Founder, self.company_at(next), false)
            }
            () if self.is_investing(work) => {
                let into = rest
                    .clone()
                    .filter(|at| tokens.at(*at).among(&["in", "into"]))
                    .find_map(|at| self.company_at(at + 1));
                Affiliation::list(Investor, into, false)
            }
            () if clause.verb.lemma == "promote" && clause.is_passive => job(after(&["at"])),
            // An offer "on" a house is not one of a job.
            () if clause.verb.lemma == "accept" && tokens.at(next + 1).is("offer") => {
                let is_sale = tokens.any(rest.clone(), |token| token.is("on"));
                job(after(&["from", "at", "with"]).filter(|_| !is_sale))
            }
            () if clause.is(Class::Join) => job(self.employer_joined(work)),
            () if clause.is(Class::Switch)
                && after(&["from"]).is_some()
                && !tokens.at(next).is("house") =>
            {
                self.jobs_switched(work)
            }
            // "Ana moved to Globex Labs" is a job, but the author's "I switched to Google" is a
            // product.
            () if clause.is(Class::Switch) && clause.verb.lemma != "go" => job(after(&["to"])
                .filter(|name| {
                    !tokens.at(name.start).has(Class::Brand) || clause.subject != [Referent::Author]
                })),
            () if clause.is(Class::Work) && !tokens.at(next).among(&["out", "on"])
                || clause.is(Class::Hire) && clause.is_passive =>
            {
                job(self.employer_worked_for(work))
            }
            () if self.is_doing_job(work) => job(after(&["at", "for"])),
            // "Started at Acme" and "got a job at Acme" begin a job.
            () if clause.is(Class::Begin)
                && (tokens.at(next).among(&["at", "with", "as", "working", "work"])
                    || has_position)
                || clause.is(Class::Land) && has_position =>
            {
                job(after(&["at", "with", "for"]))
            }
            () if clause.is(Class::Launch) && clause.tense == Tense::Past => {
                Affiliation::list(Founder, self.company_launched(work), false)
            }
            () if clause.is(Class::Cease) && tokens.at(next).is("working") => {
                Affiliation::list(Employment, after(&["at", "for"]), true)
            }
            () if clause.is_copula() && tokens.at(next).among(&["at", "with"]) => {
                job(self.employer_after_be(work))
            }
            () => Vec::new(),
        }
    }

    /// The organization whose board a clause mentions: "the board of Acme", "Acme's board". For
    /// "its board" it is an empty range, which stands for the last organization named.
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

    /// Whether the subject was dismissed: "was fired", "was let go", "was made redundant".
    pub fn is_let_go(&self, clause: &Clause) -> bool {
        let idiom =
            ["made redundant", "let go"].iter().any(|words| self.tokens.spell(clause.head, words));
        clause.is_passive && (idiom || clause.is(Class::Dismiss))
    }

    /// Whether "left" is about the end of a day and not of a job: "left Acme early", "left Acme at
    /// 5 to pick up the kids".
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

    /// Matches "invested in Acme" and "put money into Acme".
    fn is_investing(&self, work: &WorkClause) -> bool {
        let clause = work.clause;
        let has_money = self.tokens.any(work.rest.clone(), |token| {
            token.has(Class::Money) || token.among(&["$", "£", "€"])
        });
        clause.is(Class::Invest) && clause.verb.lemma == "invest"
            || clause.is(Class::Put) && has_money
    }

    /// Whether nothing that could be an object follows a name. In "left Ana a note", Ana is not
    /// what was left.
    fn is_whole_object(&self, name: &Range<usize>) -> bool {
        let next = self.tokens.at(name.end);
        !next.is_content() && !next.word.is_any(&[Class::Determiner, Class::Possessive])
            || self.date_at(name.end).is_some()
    }

    /// Reads "left Acme" or "resigned from Acme", and the new job in "left Acme for Globex".
    fn jobs_left(&self, work: &WorkClause) -> Vec<Affiliation> {
        use Predicate::Employment;
        let WorkClause { clause, ref rest, next, has_position } = *work;
        let left = self.company_at(next).filter(|name| self.is_whole_object(name)).or_else(|| {
            self.company_after(rest.clone(), &["from", "by", "at", "of"])
                .filter(|_| has_position || !clause.is(Class::Leave))
        });
        let joined =
            left.as_ref().and_then(|left| self.company_after(left.end..rest.end, &["for", "join"]));
        [Affiliation::list(Employment, left, true), Affiliation::list(Employment, joined, false)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Reads "joined Acme". A club or a union is an employer only if a job is given: "joined the
    /// Guild as a clerk".
    fn employer_joined(&self, work: &WorkClause) -> Option<Range<usize>> {
        self.company_at(work.next).filter(|name| {
            let is_for_members = self.tokens.any(name.clone(), |token| token.among(MEMBERSHIPS));
            self.is_whole_object(name) && (!is_for_members || self.has_job_title(work.rest.clone()))
        })
    }

    /// Reads "moved from Acme Labs to Globex", if something shows that it is about work and not
    /// about places or products.
    fn jobs_switched(&self, work: &WorkClause) -> Vec<Affiliation> {
        use Predicate::Employment;
        let WorkClause { clause, ref rest, next, has_position } = *work;
        let tokens = self.tokens;
        let from = self.company_after(rest.clone(), &["from"]);
        let to = from.as_ref().and_then(|from| {
            tokens.at(from.end).is("to").then(|| self.company_at(from.end + 1))?
        });
        // A brand is as often a product: "switched from Outlook to Gmail".
        let is_firm = |name: &Range<usize>| {
            tokens.any(name.clone(), |token| token.has(Class::OrganizationWord))
        };
        let is_work = from.iter().chain(&to).any(is_firm)
            || !clause.subject.contains(&Referent::Author)
                && from.iter().chain(&to).any(|name| self.is_plainly_company(name))
            || has_position
            || tokens.at(next).is("jobs")
            || !clause.subject.contains(&Referent::Author)
                && !clause.is(Class::Relocate)
                && clause.verb.lemma != "go";
        [Affiliation::list(Employment, from, true), Affiliation::list(Employment, to, false)]
            .into_iter()
            .flatten()
            .filter(|_| is_work)
            .collect()
    }

    /// Reads "works at Acme", "was hired by Acme", "works there" and "works with Acme Labs".
    fn employer_worked_for(&self, work: &WorkClause) -> Option<Range<usize>> {
        let WorkClause { clause, ref rest, next, .. } = *work;
        let tokens = self.tokens;
        let after = |prepositions: &[&str]| self.company_after(rest.clone(), prepositions);
        let there =
            (tokens.at(next).is("there") && self.discourse.company.is_some()).then_some(0..0);
        let with = || {
            after(&["with"]).filter(|name| {
                self.is_plainly_company(name)
                    && !tokens.at(name.start).has(Class::Brand)
                    && !clause.is_progressive
            })
        };
        after(&["at", "for", "in", "by"]).or(there).or_else(with)
    }

    /// Whether the verb is the doing of a job: "teaches at Oakfield", "runs sales at Acme Labs". A
    /// single past task, such as "drove for Acme", is not.
    fn is_doing_job(&self, work: &WorkClause) -> bool {
        let clause = work.clause;
        let is_at_company = self
            .company_after(work.rest.clone(), &["at"])
            .is_some_and(|name| self.is_plainly_company(&name));
        let is_in_charge =
            (clause.is(Class::Manage) || clause.verb.lemma == "run") && is_at_company;
        (clause.is(Class::Serve) || is_in_charge)
            && (clause.tense != Tense::Past || clause.is_perfect || !clause.is(Class::Task))
    }

    /// Reads "set up Lumen Labs", "started a company called Lumen" and "started her own firm,
    /// Lumen". People start many things, so the words must show an organization.
    fn company_launched(&self, work: &WorkClause) -> Option<Range<usize>> {
        let WorkClause { ref rest, next, .. } = *work;
        let tokens = self.tokens;
        let apposed = (next..next + 4).find(|at| {
            tokens.at(*at).among(&["company", "business", "firm", "startup", "agency"])
                && tokens.at(at + 1).is(",")
        });
        if let Some(name) = apposed.and_then(|at| self.company_at(at + 2)) {
            return Some(name);
        }
        let is_set_up = tokens.at(next).is("up");
        let name = self.company_at(next + usize::from(is_set_up));
        name.filter(|name| {
            (self.is_plainly_company(name)
                || tokens.any(name.end..rest.end, |token| token.is("together")))
                && !tokens.at(name.start).has(Class::Brand)
                && name.len() > 1
                || tokens.before(name.start).is("called")
        })
    }

    /// Reads "has been at Acme since May", "is now at Acme" and "is with Acme Labs". "Is at Acme"
    /// alone may be a visit.
    fn employer_after_be(&self, work: &WorkClause) -> Option<Range<usize>> {
        let WorkClause { clause, next, .. } = *work;
        let tokens = self.tokens;
        let is_lasting = clause.is_perfect
            || clause.has_ceased
            || clause.tense == Tense::Present
                && tokens.any(clause.range.clone(), |token| token.among(&["now", "still"]));
        let is_dated = self.date_after(&clause.range, &["from", "until"]).is_some();
        self.company_at(next + 1).filter(|name| {
            is_lasting
                || is_dated
                || clause.tense == Tense::Present
                    && tokens.at(next).is("with")
                    && self.is_plainly_company(name)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_verb_of_work_links_a_person_to_an_organization() {
        check(&[
            (
                "Ana left Acme for Globex.",
                "Ana employment Acme (ended); Ana employment Globex; completed?",
            ),
            ("Ana left Acme early.", "completed?"),
            ("Ana is the founder of Acme.", "Ana founder Acme"),
            ("Ana is on Acme's board.", "Ana board_member Acme"),
            ("Ana put money into Acme.", "Ana investor Acme; completed?"),
            ("Ana got a job at Acme.", "Ana employment Acme; completed?"),
            ("Ana moved to Globex Labs.", "Ana employment Globex Labs; completed?"),
            ("Ana teaches at Oakfield.", "Ana employment Oakfield"),
            ("Ana runs sales at Acme Labs.", "Ana employment Acme Labs"),
            ("Ana started her own firm, Lumen.", "Ana founder Lumen"),
            ("Ana set up Lumen Labs.", "Ana founder Lumen Labs; completed?"),
            ("Ana has been at Acme since May.", "Ana employment Acme"),
            ("Ana is at Acme.", ""),
        ]);
    }
}
