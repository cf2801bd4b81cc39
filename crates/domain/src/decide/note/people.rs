//! Whom each name in a note stands for. One fit is used, none makes a new person, and several refuse the note.

use std::collections::HashMap;

use itertools::Itertools;

use super::{
    clues::{self, Clues},
    said::Said,
};
use crate::{
    Id, Kind, Refusal, Result,
    command::{Note, NoteMention, NotePerson, PersonOutcome},
    decide::{
        draft::{Draft, Held},
        erasure::suppressed,
        identity::mention,
        person, source, text,
    },
    identity::{Likeness, Name, NameFit, Reference, is_role_phrase, resolve, why_not_a_person},
    limits, normalise,
    record::{
        Admission, Identifier, IdentifierKind, Label, Mention, Organization, Party, Person,
        Predicate, Reason, Resolution, Standing, Verification,
    },
};

#[derive(Default)]
pub struct People {
    /// Who each entry of the note's `people` is.
    pub listed: Vec<Party>,
    /// Who each name in the other lists is. A name of an organization has no entry.
    named: HashMap<String, Party>,
    pub mentions: Vec<NoteMention>,
}

struct Finder<'a, 'b> {
    draft: &'a mut Draft<'b>,
    said: &'a Said,
    note: &'a Note,
    roles: &'a [(String, Vec<Id>)],
    found: People,
}

impl People {
    pub fn find(
        draft: &mut Draft,
        said: &Said,
        note: &Note,
        roles: &[(String, Vec<Id>)],
    ) -> Result<People> {
        let mut finder = Finder { draft, said, note, roles, found: People::default() };
        finder.found.listed = text::each("people", &note.people, |entry| finder.listed(entry))?;
        // Full names go first, so that a first name finds the person whom the same note adds.
        let parties = note.parties().into_iter().sorted_by_key(|(_, name)| !name.contains(' '));
        for (field, name) in parties.unique_by(|(_, name)| *name) {
            let party = finder.party(name).map_err(|refusal| refusal.within(&field))?;
            finder.found.named.extend(party.map(|party| (name.to_owned(), party)));
        }
        Ok(finder.found)
    }

    pub fn party(&self, name: &str) -> Option<Party> {
        self.named.get(name.trim()).copied()
    }
}

/// A name, a phrase such as "my dentist", or a mail address.
fn label_of(field: &str, written: &str) -> Result<Label> {
    let name = text::name(field, written)?;
    let kind = if is_role_phrase(written) { IdentifierKind::Role } else { IdentifierKind::Name };
    let address = normalise::contact(written, None).filter(|_| written.contains('@'));
    Ok(address.unwrap_or(Label { kind, ..name }))
}

fn ambiguous(field: &str, mut candidates: Vec<Id>) -> Refusal {
    candidates.truncate(limits::CANDIDATES);
    Refusal::Ambiguous { field: field.into(), candidates }
}

impl Finder<'_, '_> {
    fn is_owner(&self, label: &Label) -> bool {
        clues::is_word_for_the_owner(&label.value)
            || resolve(self.draft.view(), &self.reference(label)).reason == Reason::TheOwner
    }

    fn reference<'a>(&self, label: &'a Label) -> Reference<'a> {
        Reference { label, name: None, at: self.said.at, mention: None }
    }

    fn listed(&mut self, entry: &NotePerson) -> Result<Party> {
        let label = label_of("name", &entry.name)?;
        let is_new = entry.new == Some(true);
        text::absent(
            &[("new", is_new && entry.person_id.is_some())],
            "does not go with `person_id`",
        )?;
        let addresses = self.addresses(entry)?;
        let aliases = text::each("also_called", &entry.also_called, |name| label_of("", name))?;
        let party = match entry.person_id {
            Some(id) => self.mention(&label, Some(self.draft.person("person_id", id)?), false)?,
            None if is_new => self.mention(&label, self.made_by_this_note(&label), false)?,
            None if self.is_owner(&label) => return Ok(Party::Owner),
            None => match self.holder(&addresses, &label) {
                Some(holder) => self.mention(&label, Some(holder), false)?,
                None => self.by_name("name", &label, true)?,
            },
        };
        // A name that the caller ties to an id is theirs, where one that only fitted is not new.
        let own_name = entry.person_id.map(|_| label);
        for label in own_name.into_iter().chain(aliases).chain(addresses) {
            self.add_label(party, label);
        }
        Ok(party)
    }

    fn addresses(&self, entry: &NotePerson) -> Result<Vec<Label>> {
        let state = &self.draft.state;
        let given = [(IdentifierKind::Email, &entry.email), (IdentifierKind::Phone, &entry.phone)];
        let mut labels = Vec::new();
        for (kind, value) in given {
            let Some(value) = value else { continue };
            let label =
                text::label(kind, value, None, state.country()).map_err(
                    |refusal| match refusal {
                        Refusal::Invalid { problem, .. } => Refusal::invalid(kind.into(), problem),
                        other => other,
                    },
                )?;
            if state.suppresses(&self.draft.context.secret.address(&label)) {
                return Err(suppressed(kind.into()));
            }
            labels.push(label);
        }
        Ok(labels)
    }

    /// The one person who has any of some addresses, unless they have quite another name.
    fn holder(&self, addresses: &[Label], name: &Label) -> Option<Id> {
        let holders = addresses.iter().filter_map(|address| {
            let reference = Reference { name: Some(name), ..self.reference(address) };
            resolve(self.draft.view(), &reference).person
        });
        holders.map(|id| self.draft.view().survivor(id)).unique().exactly_one().ok()
    }

    /// The visible people whom an earlier sending of this note called by a label.
    fn called_before(&self, label: &Label) -> Vec<Id> {
        let mentions = self.draft.state.referrers::<Mention>(self.said.source).into_iter();
        let earlier = mentions.filter(|one| one.revision.recorded_at < self.draft.now());
        let people =
            earlier.filter(|one| one.label.same_as(label)).filter_map(|one| one.resolution.person);
        people.filter(|id| self.draft.view().shows_all(&[*id])).collect()
    }

    /// The person whom an entry with `new` made when the note was first sent.
    fn made_by_this_note(&self, label: &Label) -> Option<Id> {
        let is_taken = |id: &Id| self.people_so_far().contains(id);
        let is_made_here = |id: &Id| {
            let labels = self.draft.state.referrers::<Identifier>(*id);
            labels.first().is_some_and(|first| first.seen_in == Some(self.said.source))
        };
        self.called_before(label).into_iter().find(|id| is_made_here(id) && !is_taken(id))
    }

    fn people_so_far(&self) -> Vec<Id> {
        let mentions = self
            .found
            .mentions
            .iter()
            .filter_map(|one| self.draft.state.get::<Mention>(one.mention));
        mentions.filter_map(|one| one.resolution.person).collect()
    }

    /// `None` for an organization.
    fn party(&mut self, written: &str) -> Result<Option<Party>> {
        if let Ok(id) = written.parse::<Id>() {
            let person = self.draft.find::<Person>("", id).map_err(|_| Refusal::not_found("id"))?;
            let label = label_of("", &person.body.display_name)?;
            return self.mention(&label, Some(id), false).map(Some);
        }
        let label = label_of("", written)?;
        match self.among_listed(&label)[..] {
            [only] => Ok(Some(only)),
            [] if self.is_owner(&label) => Ok(Some(Party::Owner)),
            [] if self.is_organization(written, &label) => Ok(None),
            [] => self.by_name("", &label, false).map(Some),
            _ => Err(Refusal::invalid(
                "",
                "fits several entries of `people`; use a fuller name or an id",
            )),
        }
    }

    /// The entries of `people` that a name means: those that have it, or else those that it fits.
    fn among_listed(&self, label: &Label) -> Vec<Party> {
        let entries = self.note.people.iter().zip(&self.found.listed);
        let fits = entries.filter_map(|(entry, party)| {
            let mut names = [&entry.name].into_iter().chain(&entry.also_called);
            let is_exact = names.any(|name| normalise::name(name) == label.normalised);
            let fit = party.person().and_then(|id| self.draft.view().name_fit(&label.value, id));
            (is_exact || fit.is_some()).then_some(((is_exact, fit.filter(|_| !is_exact)), *party))
        });
        let best = fits.max_set_by_key(|(fit, _)| *fit);
        best.into_iter().map(|(_, party)| party).unique_by(|party| party.id()).collect()
    }

    /// Whether a name that is no person's is a known organization's, or is where someone works.
    fn is_organization(&self, written: &str, label: &Label) -> bool {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let view = self.draft.view();
        let is_known =
            !view.only(view.state.keyed::<Organization>(label.key(Kind::Organization))).is_empty();
        let is_used_so = self.note.relationships.iter().any(|tie| {
            let object = tie
                .object
                .as_deref()
                .filter(|_| matches!(tie.predicate, Employment | Founder | BoardMember | Investor));
            [object, tie.organization.as_deref()]
                .iter()
                .flatten()
                .any(|name| name.trim() == written)
        });
        (is_known || is_used_so) && self.fitting(label).0.is_empty()
    }

    /// The people whom a label fits, and whether the fit is only likely. A surname alone fits nobody
    /// here, because a write cannot be taken for a guess.
    fn fitting(&self, label: &Label) -> (Vec<Id>, bool) {
        let view = self.draft.view();
        if label.kind == IdentifierKind::Name {
            let called =
                view.people_called(&label.value).filter(|(fit, _)| *fit > NameFit::Surname);
            return called
                .map_or((Vec::new(), false), |(fit, people)| (people, fit == NameFit::Likely));
        }
        let holders = view.only(view.state.keyed::<Identifier>(label.key(Kind::Identifier)));
        let holders = holders.iter().filter(|held| held.period.outer().1 > self.said.at);
        let by_role =
            self.roles.iter().filter(|(phrase, _)| normalise::name(phrase) == label.normalised);
        let people =
            holders.map(|held| held.person).chain(by_role.flat_map(|(_, people)| people.clone()));
        (people.map(|id| view.survivor(id)).unique().collect(), false)
    }

    /// `is_listed` is true for an entry of `people`, which is never taken for the person of an earlier entry.
    fn by_name(&mut self, field: &str, label: &Label, is_listed: bool) -> Result<Party> {
        let taken = if is_listed { self.people_so_far() } else { Vec::new() };
        if let Some(earlier) = self.called_before(label).into_iter().find(|id| !taken.contains(id))
        {
            return self.mention(label, Some(earlier), false);
        }
        let (mut fitting, is_likely) = self.fitting(label);
        fitting.retain(|id| !taken.contains(id));
        let clues = Clues { view: self.draft.view(), note: self.note, label };
        if let Ok(only) =
            fitting.iter().filter(|id| fitting.len() > 1 && clues.point_to(**id)).exactly_one()
        {
            return self.mention(label, Some(*only), is_likely);
        }
        match fitting[..] {
            [] => {
                self.check_is_person(field, label).and_then(|()| self.mention(label, None, false))
            }
            [only] if !clues.point_away_from(only) => self.mention(label, Some(only), is_likely),
            _ => Err(ambiguous(field, fitting)),
        }
    }

    fn check_is_person(&self, field: &str, label: &Label) -> Result<()> {
        let problem = "must name one person: not a pronoun, a team or a service";
        let is_nobody = why_not_a_person(self.draft.state, &self.reference(label)).is_some();
        text::absent(&[(field, is_nobody)], problem)
    }

    /// Links the note to a person or, with `None`, to a new one.
    fn mention(&mut self, label: &Label, person: Option<Id>, is_likely: bool) -> Result<Party> {
        let view = self.draft.view();
        let linked = view.state.referrers::<Mention>(self.said.source).into_iter().find(|old| {
            old.resolution
                .person
                .zip(person)
                .is_some_and(|(a, b)| view.survivor(a) == view.survivor(b))
        });
        let outcome =
            if person.is_some() { PersonOutcome::Matched } else { PersonOutcome::Created };
        let (id, person) = match linked {
            Some(old) => (old.id(), old.resolution.person),
            None => self.add_mention(label, person)?,
        };
        if self.found.mentions.iter().all(|earlier| earlier.mention != id) {
            self.found.mentions.push(NoteMention { mention: id, outcome, is_likely });
        }
        Ok(Party::Mention { mention: id, person })
    }

    fn add_mention(&mut self, label: &Label, known: Option<Id>) -> Result<(Id, Option<Id>)> {
        let mut found = Mention { admits: known.is_none(), ..self.said.mention(label.clone()) };
        if source::is_forgotten(self.draft, &found) {
            return Err(suppressed(""));
        }
        let sensitivity = self.said.sensitivity;
        let person = known.unwrap_or_else(|| mention::admit(self.draft, sensitivity, &found));
        found.resolution = Resolution::to(person, Reason::Selected);
        let id = mention::add(self.draft, sensitivity, found);
        if known.is_none() {
            mention::revisit(self.draft, label);
        }
        Ok((id, Some(person)))
    }

    /// Gives a person a further name or address, unless they have it or the owner took it from them.
    fn add_label(&mut self, party: Party, label: Label) -> Option<()> {
        let view = self.draft.view();
        let person = view.survivor(party.person()?);
        let found = view.state.get::<Mention>(party.mention()?)?.body.clone();
        let held =
            view.cluster(person).into_iter().flat_map(|id| view.state.referrers::<Identifier>(id));
        let is_known = view.only(held.collect()).iter().any(|old| old.label.same_as(&label));
        let is_first_name = label.kind == IdentifierKind::Name
            && !Name::parse(&label.value).is_full()
            && view.name_fit(&label.value, person) == Some(NameFit::Sure);
        if is_known || is_first_name {
            return None;
        }
        self.show_fuller_name(person, &label);
        let alias =
            mention::sighting(self.draft, person, label.clone(), &found, Verification::Stated);
        self.draft.add(self.said.sensitivity, alias);
        mention::revisit(self.draft, &label);
        Some(())
    }

    /// Someone who was shown as "Maya" or "my dentist" is shown by a fuller name, unless the owner chose theirs.
    fn show_fuller_name(&mut self, id: Id, label: &Label) -> Option<()> {
        let mut entry = Held::from(self.draft.state.get::<Person>(id)?);
        let Person { standing, admission, pinned, .. } = entry.body;
        let shown = Name::parse(&entry.body.display_name);
        let given = Name::parse(&label.value);
        let extends_shown = !shown.is_full()
            && given.is_full()
            && given.words.first() == shown.words.first()
            && given.likeness(&shown, self.draft.state.policy()) >= Likeness::Compatible;
        let is_fuller = extends_shown || self.draft.view().names_of(id).is_empty();
        let is_owners = standing == Standing::Active || pinned || admission == Admission::Owner;
        let may_show = entry.sensitivity >= self.said.sensitivity;
        if label.kind == IdentifierKind::Name && is_fuller && !is_owners && may_show {
            entry.body = Person {
                seen_in: Some(self.said.source),
                ..person::named(label, standing, admission)
            };
            self.draft.revise(entry);
        }
        Some(())
    }
}
