//! The parties of one message. Each gets its mention when a finding first needs it.

use itertools::Itertools;

use super::{Verdict, bindings, figures, scene::Scene};
use crate::{
    Entry, Id, Kind, Sensitivity,
    command::{EntityKind, Finding, Objection, Who},
    decide::{draft::Draft, identity::mention, text},
    normalise,
    record::{
        Assertion, AssertionKind, Author, Evidence, Mention, Organization, Party, Reason, Role,
        Status, Support,
    },
};

#[derive(Clone)]
pub struct Cast<'a> {
    pub scene: &'a Scene<'a>,
    /// The mention or organization of each figure.
    pub placed: Vec<Option<Id>>,
}

pub fn party_of(draft: &Draft, id: Id) -> Party {
    match draft.state.get::<Mention>(id) {
        Some(found) => Party::Mention { mention: id, person: found.resolution.person },
        None => Party::Organization(id),
    }
}

impl<'a> Cast<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Cast { scene, placed: vec![None; scene.findings.figures.len()] }
    }

    pub fn party(&mut self, draft: &mut Draft, who: Who, finding: &Finding) -> Verdict<Party> {
        let by_owner = self.scene.message.author == Author::Owner;
        let id = match who {
            _ if self.scene.is_owner(who) => return Ok(Party::Owner),
            Who::Owner | Who::Author => self.author(draft)?,
            Who::Addressee => match (by_owner, &self.with_role(draft, Role::Recipient)[..]) {
                (false, []) => return Ok(Party::Owner),
                (true, [only]) => *only,
                _ => return Err(Objection::NoAddressee),
            },
            Who::Figure(index) => self.figure(draft, index, self.scene.ties(finding))?,
        };
        match draft.state.get::<Mention>(id).map(|found| found.resolution.reason) {
            Some(Reason::TheOwner) => Ok(Party::Owner),
            _ if !draft.view().shows_all(party_of(draft, id).id().as_slice()) => {
                Err(Objection::Unclear)
            }
            _ => Ok(party_of(draft, id)),
        }
    }

    pub fn figure(&mut self, draft: &mut Draft, index: usize, ties: bool) -> Verdict<Id> {
        let figure = self.scene.findings.figures.get(index).ok_or(Objection::UnknownMention)?;
        let id = match (self.placed[index], figure.kind) {
            (Some(id), _) => id,
            (None, EntityKind::Organization) => {
                organization(draft, self.scene.quote(&figure.span), self.scene.sensitivity)?
            }
            (None, _) => match &figure.binding {
                Some(binding) => bindings::place(draft, self.scene, figure, binding)?,
                None => figures::place(draft, self.scene, figure, ties)?,
            },
        };
        self.placed[index] = Some(id);
        Ok(id)
    }

    fn with_role(&self, draft: &Draft, role: Role) -> Vec<Id> {
        let all = draft.state.referrers::<Mention>(self.scene.source);
        all.iter().filter(|found| found.role == role).map(|found| found.id()).collect()
    }

    /// A speaker's name is beside the text, so their mention has an empty span.
    pub fn author(&self, draft: &mut Draft) -> Verdict<Id> {
        if let Some(sender) = self.with_role(draft, Role::Sender).pop() {
            return Ok(sender);
        }
        let speaker = self.scene.message.form.speaker.as_deref().ok_or(Objection::Unclear)?;
        let label = normalise::contact(speaker, None).or_else(|| mention::name_label(speaker));
        let label = label.ok_or(Objection::Unclear)?;
        let found = Mention { role: Role::Sender, ..self.scene.mention(label, &(0..0)) };
        if figures::is_forgotten(draft, self.scene, &found) {
            return Err(Objection::Suppressed);
        }
        Ok(mention::add(draft, self.scene.sensitivity, found))
    }

    /// The people whom a finding's words name besides its own parties. Words that name someone
    /// forgotten form nothing.
    pub fn bystanders(&mut self, draft: &mut Draft, finding: &Finding) -> Verdict<Vec<Id>> {
        let own = finding.found.parties();
        let span = &finding.span;
        let mut people = Vec::new();
        for (index, figure) in self.scene.findings.figures.iter().enumerate() {
            let is_named = figure.kind == EntityKind::Name
                && !own.contains(&Who::Figure(index))
                && self.scene.quote(span).contains(self.scene.quote(&figure.span));
            // In "my sisters Maya and Nora", Nora is first met beside Maya's tie.
            let mut all = self.scene.findings.found.iter();
            let ties = is_named
                && all.any(|other| {
                    self.scene.ties(other) && other.found.parties().contains(&Who::Figure(index))
                });
            match is_named.then(|| self.figure(draft, index, ties)) {
                Some(Ok(id)) => people.extend(party_of(draft, id).person()),
                Some(Err(Objection::Suppressed)) => return Err(Objection::Suppressed),
                _ => {}
            }
        }
        Ok(people.into_iter().unique().collect())
    }

    /// Links a finding's words to one revision of an assertion, unless they are linked already.
    pub fn cite(
        &mut self,
        draft: &mut Draft,
        finding: &Finding,
        (subject, revision, support): (Id, u32, Support),
    ) -> Verdict<()> {
        let scene = self.scene;
        let names = self.bystanders(draft, finding)?;
        let claim = draft.state.get::<Assertion>(subject).ok_or(Objection::Unclear)?;
        let sensitivity = claim.revision.level.max(scene.sensitivity);
        let is_wordless = claim.claim.kind() == AssertionKind::Relationship;
        let is_linked = |link: &Entry<Evidence>| {
            (link.source, link.body.revision, link.support) == (scene.source, revision, support)
        };
        if draft.state.parts::<Evidence>(subject).iter().any(is_linked) {
            return Ok(());
        }
        let bare = Evidence { revision, support, ..Evidence::bare(subject, scene.source) };
        // A claim that has no words of its own can outlive a quote that names someone else.
        if is_wordless && self.names_others(finding) {
            draft.add(sensitivity, bare.clone());
        }
        let start = finding.span.start;
        let end = finding.span.end;
        let quote = scene.quote(&finding.span).into();
        draft.add(sensitivity, Evidence { start, end, quote, names: Some(names), ..bare });
        Ok(())
    }

    fn names_others(&self, finding: &Finding) -> bool {
        let own = finding.found.parties();
        let quote = self.scene.quote(&finding.span);
        self.scene.findings.figures.iter().enumerate().any(|(index, figure)| {
            figure.kind == EntityKind::Name
                && !own.contains(&Who::Figure(index))
                && quote.contains(self.scene.quote(&figure.span))
        })
    }
}

fn organization(draft: &mut Draft, name: &str, sensitivity: Sensitivity) -> Verdict<Id> {
    let name = text::name("name", name).map_err(|_| Objection::Malformed)?;
    let known = draft.view().only(draft.state.keyed::<Organization>(name.key(Kind::Organization)));
    match known.iter().max_by_key(|known| (known.status == Status::Active, known.id())) {
        Some(known) if known.status == Status::Active => Ok(known.id()),
        Some(_) => Err(Objection::Corrected),
        None => {
            let terms = normalise::terms(&name);
            let status = Status::Active;
            Ok(draft.add(sensitivity, Organization { name, terms, status, source: None }))
        }
    }
}
