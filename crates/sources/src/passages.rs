//! Telling the author's own words from what they quote or forward, and from their signature.

use kith_domain::{
    limits,
    record::{Passage, PassageKind},
};

use crate::message::line as one_line;

/// The `From` of a header block, in the languages that mail programs write it in.
const FROM: &[&str] = &[
    "from",
    "von",
    "de",
    "de la",
    "da",
    "van",
    "fra",
    "från",
    "od",
    "от",
    "від",
    "від кого",
    "отправитель",
    "lähettäjä",
    "saatja",
    "feladó",
    "šalje",
    "kimden",
    "gönderen",
    "mittente",
    "nadawca",
    "expeditorul",
    "差出人",
    "送信元",
    "发件人",
    "寄件者",
    "보낸 사람",
];
/// The verb of "On Monday, Ana wrote:".
const WROTE: &[&str] = &[
    "wrote",
    "writes",
    "schrieb",
    "écrit",
    "escribió",
    "escreveu",
    "scritto",
    "schreef",
    "geschreven",
    "skrev",
    "kirjoitti",
    "napisał",
    "pisze",
    "napsal",
    "napísal",
    "írta",
    "написал",
    "пишет",
    "yazdı",
    "写道",
];
/// Stems of "forwarded".
const FORWARDED: &[&str] = &[
    "forwarded",
    "weitergeleitet",
    "transféré",
    "transmis",
    "réexpédié",
    "reenviado",
    "encaminhad",
    "inoltrato",
    "doorgestuurd",
    "videresendt",
    "vidarebefordra",
    "välitetty",
    "edelleenlähetetty",
    "przekaz",
    "przesłana",
    "přepos",
    "prepos",
    "továbbított",
    "proslijeđen",
    "redirecționat",
    "iletilen",
    "i̇leti",
    "пересыл",
    "пересла",
    "пересил",
    "перенаправл",
    "переадресов",
    "転送",
    "转发",
];
/// Stems of "original message".
const ORIGINAL: &[&str] =
    &["original", "ursprünglich", "origine", "oorspronkelijk", "исходное", "reply message"];
const FORWARD_SUBJECTS: &[&str] = &["fw", "fwd", "wg", "tr", "rv", "enc", "vb", "vl", "pd", "i"];
const CLOSINGS: &[&str] = &[
    "regards",
    "best",
    "best regards",
    "kind regards",
    "warm regards",
    "best wishes",
    "all the best",
    "sincerely",
    "yours",
    "yours sincerely",
    "cheers",
    "thanks",
    "thank you",
    "many thanks",
    "love",
    "viele grüße",
    "mit freundlichen grüßen",
    "cordialement",
    "saludos",
];
/// The most lines that a signature without a `--` line is taken to have.
const SIGNATURE_LINES: usize = 10;

struct Line<'a> {
    start: usize,
    text: &'a str,
    /// Without its quote marks.
    bare: &'a str,
    lowered: String,
}

impl Line<'_> {
    fn is_marked(&self) -> bool {
        self.text.trim_start().starts_with('>')
    }

    fn field(&self) -> Option<(&str, &str)> {
        let name = self
            .lowered
            .split_once([':', '：'])?
            .0
            .trim_matches(|c: char| c == '*' || c.is_whitespace());
        let is_name = name.chars().count() < 30
            && name.split(' ').count() <= 2
            && name.starts_with(char::is_alphabetic);
        is_name.then_some((
            name,
            self.bare
                .split_once([':', '：'])?
                .1
                .trim_matches(|c: char| c == '*' || c.is_whitespace()),
        ))
    }

    fn sender(&self) -> Option<&str> {
        self.field()
            .filter(|(name, value)| FROM.contains(name) && !value.is_empty())
            .map(|field| field.1)
    }

    /// What follows a line such as `----- Forwarded message -----`.
    fn divides(&self) -> Option<PassageKind> {
        let has = |stems: &[&str]| stems.iter().any(|stem| self.lowered.contains(stem));
        let is_ruled = self.bare.starts_with("--") || self.bare.starts_with("__");
        let is_heading = self.bare.ends_with(':')
            && self.bare.split(' ').count() <= 5
            && !self.lowered.split(' ').any(|word| ["i", "we", "you"].contains(&word));
        match is_ruled || is_heading {
            true if has(FORWARDED) => Some(PassageKind::Forwarded),
            true if is_ruled && has(ORIGINAL) => Some(PassageKind::Quoted),
            _ => None,
        }
    }

    /// An attribution in any language has these.
    fn has_address_and_clock(&self) -> bool {
        let is_clock =
            |run: &[u8]| run[0].is_ascii_digit() && run[1] == b':' && run[2].is_ascii_digit();
        self.bare.contains('@')
            && self.bare.contains('>')
            && self.bare.as_bytes().windows(3).any(is_clock)
    }

    fn is_footer(&self) -> bool {
        let starts = ["sent from my ", "get outlook for ", "sent from mail for "];
        matches!(self.bare, "--" | "__")
            || (self.bare.len() >= 30 && self.bare.bytes().all(|byte| byte == b'_'))
            || (starts.iter().any(|start| self.lowered.starts_with(start))
                && self.bare.split(' ').count() <= 6)
    }
}

/// Whether some fields are a sender, a time of sending, a recipient and a subject, in a language whose word for
/// "From" is not listed. The fields of a notice, such as "Where" and "When", have no address or are English.
fn has_shape_of_headers(lines: &[Line]) -> bool {
    let fields: Vec<(&str, &str)> = lines.iter().take(6).map_while(Line::field).collect();
    let is_time = |value: &str| {
        let numbers = value.split(|c: char| !c.is_ascii_digit());
        value.contains([':', '.']) && numbers.into_iter().any(|number| number.len() == 4)
    };
    let [(label, sender), others @ ..] = &fields[..] else { return false };
    let has_time = others.iter().take(3).any(|(_, value)| is_time(value) && !value.contains('@'));
    let has_address = sender.contains('@') && sender.contains(['<', '[']);
    has_time && (has_address && others.len() >= 2 || !label.is_ascii() && others.len() >= 3)
}

/// Whether a block of headers, as Outlook and Notes write above an earlier message, starts here.
fn starts_headers(lines: &[Line]) -> bool {
    let mut next = lines.iter().skip(1).take(8).filter(|line| !line.bare.is_empty());
    if let Some(sender) = lines[0].sender() {
        // An itinerary has From, To and Date too, but no address and no subject.
        let fields = next.take(4).map_while(Line::field).collect::<Vec<_>>();
        let is_itinerary = !sender.contains('@')
            && fields
                .iter()
                .all(|(name, value)| ["to", "date"].contains(name) && !value.contains('@'));
        let count = lines
            .iter()
            .skip(1)
            .take(8)
            .filter(|line| !line.bare.is_empty())
            .take(3)
            .filter(|line| line.field().is_some())
            .count();
        return count >= 2 && !(is_itinerary && fields.len() >= 2);
    }
    if lines[0].field().is_some() {
        let block = lines.iter().take(8).take_while(|line| line.field().is_some());
        return block.clone().count() >= 3
            && block.filter_map(Line::sender).any(|sender| sender.contains('@'))
            || has_shape_of_headers(lines);
    }
    // Notes gives the author and time, and then `To:` and `cc:`.
    let has_time_below = lines[0].bare.split(' ').count() <= 4
        && lines.get(1).is_some_and(|line| line.bare.starts_with(|c: char| c.is_ascii_digit()));
    let stamp = &lines[usize::from(has_time_below)];
    let is_stamped =
        [" am", " pm"].iter().any(|end| stamp.lowered.ends_with(end)) && stamp.bare.contains('/');
    is_stamped && next.any(|line| line.field().is_some_and(|(name, _)| name == "to"))
}

/// How many lines an "On Monday, Ana wrote:" here takes up.
fn attribution(lines: &[Line]) -> Option<usize> {
    let is_whole = |taken: &[Line]| {
        let has = |test: &dyn Fn(&Line) -> bool| taken.iter().any(test);
        let leads_in = lines[taken.len()..]
            .iter()
            .take(3)
            .find(|line| !line.bare.is_empty())
            .is_some_and(Line::is_marked);
        taken[taken.len() - 1].bare.ends_with([':', '：'])
            && (has(&|line| WROTE.iter().any(|verb| line.lowered.contains(verb)))
                || (leads_in && has(&|line| line.bare.contains('@')))
                || has(&|line| line.has_address_and_clock()))
            && (leads_in
                || has(&|line| line.bare.contains(|c: char| c.is_ascii_digit() || c == '@')))
    };
    let may_wrap = ["on ", "am ", "le ", "el ", "em ", "op ", "il "]
        .iter()
        .any(|start| lines[0].lowered.starts_with(start))
        && lines[0].bare.contains(|c: char| c.is_ascii_digit());
    (1..=lines.len().min(if may_wrap { 3 } else { 1 })).find(|count| is_whole(&lines[..*count]))
}

/// The name and address in an attribution, without its date and verb.
fn attributed(lines: &[Line]) -> Option<String> {
    let spaced =
        lines.iter().map(|line| line.bare.replace('>', "> ")).collect::<Vec<_>>().join(" ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is_filler = |word: &&str| {
        let lowered = word.to_lowercase();
        !word.contains('@')
            && (word.contains(|c: char| c.is_ascii_digit())
                || word.starts_with(char::is_lowercase)
                || ["am", "pm", "on", "gmt", "utc"].contains(&lowered.trim_matches([',', ':']))
                || WROTE.iter().any(|verb| lowered.contains(verb)))
    };
    let after_date = words.rsplit(|word| word.starts_with(|c: char| c.is_ascii_digit())).next()?;
    let runs: Vec<&[&str]> = words.split(is_filler).filter(|run| !run.is_empty()).collect();
    let addressed = runs.iter().copied().find(|run| run.iter().any(|word| word.contains('@')));
    let run = addressed.or_else(|| after_date.split(is_filler).rfind(|run| !run.is_empty()))?;
    Some(run.join(" ").trim_end_matches([':', ',']).to_owned())
}

/// The author that a header block names.
fn named(lines: &[Line]) -> Option<String> {
    let block = &lines[..lines.len().min(12)];
    // Some programs run the divider and all the headers together on one line.
    let run_on = || {
        let (before, rest) = block[0].bare.split_once(':')?;
        let label = before
            .rsplit("--")
            .next()?
            .trim_matches(|c: char| c == '-' || c.is_whitespace())
            .to_lowercase();
        FROM.contains(&label.as_str()).then(|| rest.split_inclusive('>').next())?
    };
    let stamped = || {
        let at = (0..block.len()).find(|at| starts_headers(&lines[*at..]))?;
        let name = block[at]
            .bare
            .split(|c: char| c.is_ascii_digit())
            .next()?
            .trim()
            .trim_end_matches(" on");
        Some(name)
    };
    let unlisted = || Some(block[0].field().filter(|_| has_shape_of_headers(block))?.1);
    run_on()
        .or_else(|| block.iter().find_map(Line::sender))
        .or_else(unlisted)
        .or_else(stamped)
        .map(str::to_owned)
}

/// Divides a body into passages, in order. Blank lines between them belong to none.
pub fn passages(subject: &str, body: &str) -> Vec<Passage> {
    let lines: Vec<Line> = (body.split_inclusive('\n'))
        .scan(0, |next, text| {
            let bare = text
                .trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
                .trim_start_matches(['>', ' ']);
            let lowered = bare[..bare.floor_char_boundary(400)].to_lowercase();
            Some(Line { start: std::mem::replace(next, *next + text.len()), text, bare, lowered })
        })
        .collect();
    let prefix = subject.split_once(':').map(|(prefix, _)| prefix.trim().to_lowercase());
    let is_forward = prefix.is_some_and(|prefix| FORWARD_SUBJECTS.contains(&prefix.as_str()));
    let enclosed = if is_forward { PassageKind::Forwarded } else { PassageKind::Quoted };
    let mut found = Vec::<Passage>::new();
    // Once an earlier message begins without quote marks, nothing below it is the author's.
    let mut unmarked = PassageKind::Own;
    let mut opened_at = None;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let rest = &lines[at..];
        let is_settled = opened_at.is_none_or(|opened| at > opened + 6);
        let is_nested = line.is_marked() && found.last().is_some_and(|last| last.author.is_some());
        let mut taken = 1;
        let mut opening = None;
        if line.bare.is_empty() || is_nested {
        } else if let Some(kind) = line.divides() {
            opening =
                Some((if kind == PassageKind::Quoted { enclosed } else { kind }, named(rest)));
        } else if is_settled && starts_headers(rest) {
            opening = Some((enclosed, named(rest)));
        } else if let Some(count) = attribution(rest) {
            taken = count;
            opening = Some((enclosed, attributed(&rest[..count])));
        } else if unmarked == PassageKind::Own && !line.is_marked() && line.is_footer() {
            unmarked = PassageKind::Signature;
        }
        let last = &rest[taken - 1];
        let start = line.start;
        let end = last.start + last.text.trim_end().len();
        let is_full = found.len() >= limits::PASSAGES;
        match (opening, found.last_mut()) {
            _ if line.text.trim().is_empty() => {}
            (_, Some(last)) if is_full => {
                (last.end, last.kind, last.author) = (end, PassageKind::Quoted, None)
            }
            (Some((kind, author)), _) => {
                let next = rest[taken..].iter().find(|line| !line.text.trim().is_empty());
                if !next.is_some_and(Line::is_marked) {
                    unmarked = kind;
                }
                opened_at = Some(at);
                let author = author
                    .map(|author| one_line(&author, limits::IDENTIFIER_CHARS))
                    .filter(|author| !author.is_empty());
                found.push(Passage { kind, start, end, author });
            }
            (None, Some(last))
                if if line.is_marked() {
                    last.kind.is_borrowed()
                } else {
                    last.kind == unmarked
                } =>
            {
                last.end = end
            }
            (None, _) if line.is_marked() => {
                // A reply between quoted lines does not change whom they are from.
                let author = found
                    .iter()
                    .rfind(|earlier| earlier.kind.is_borrowed())
                    .and_then(|earlier| earlier.author.clone());
                found.push(Passage { kind: enclosed, start, end, author });
            }
            (None, _) => found.push(Passage { kind: unmarked, start, end, author: None }),
        }
        at += taken;
    }
    split_signature(&mut found, &lines);
    found
}

/// Cuts a closing such as "Regards," and the short lines below it from the last own words.
fn split_signature(found: &mut Vec<Passage>, lines: &[Line]) {
    let Some(place) = found.iter().rposition(|passage| passage.kind == PassageKind::Own) else {
        return;
    };
    let Passage { start, end, .. } = found[place];
    let own: Vec<&Line> = lines
        .iter()
        .filter(|line| (start..end).contains(&line.start) && !line.bare.is_empty())
        .collect();
    let is_sentence = |line: &Line| {
        line.bare.len() > 72
            || (line.bare.ends_with(['.', '?', '!']) && line.bare.split(' ').count() > 4)
    };
    let tail = (1..own.len()).rev().take(SIGNATURE_LINES).take_while(|at| !is_sentence(own[*at]));
    let is_closing = |at: &usize| {
        let Line { bare, lowered, .. } = own[*at];
        let is_dashed_name = bare.strip_prefix('-').is_some_and(|name| {
            name.starts_with(char::is_uppercase) && name.split(' ').count() <= 3
        });
        CLOSINGS.contains(&lowered.trim_end_matches([',', '.', '!', ' ']))
            || (is_dashed_name && at + 1 == own.len())
    };
    if let Some(at) = tail.filter(is_closing).last() {
        found[place].end = own[at - 1].start + own[at - 1].text.trim_end().len();
        found.insert(
            place + 1,
            Passage { kind: PassageKind::Signature, start: own[at].start, end, author: None },
        );
    }
}
