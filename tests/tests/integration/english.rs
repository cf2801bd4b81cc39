//! What the built-in extractor forms once the domain has decided on its findings, and its scores on
//! the holdout. The rules alone are tested beside their code, in `kith-formation`.

use kith_tests::eval::{
    self,
    corpus::{self, Turn},
    memory::Memory,
    score::brief,
};

/// What the last of some messages forms. They are sent a day apart, from Monday 4 March 2024.
fn formed(messages: &str) -> String {
    let mut memory = Memory::default();
    let each = messages.split(" // ").zip(4..).map(|(text, day)| {
        let turn = Turn {
            role: kith_domain::record::Author::Owner,
            author: None,
            sent_at: format!("2024-03-{day:02}T12:00:00Z"),
            text: text.into(),
            expect: Vec::new(),
        };
        memory.tell(&turn, turn.message().extract())
    });
    let last = each.collect::<Vec<_>>().pop().unwrap();
    last.iter()
        .filter(|one| !one.is_echo)
        .map(|one| brief(&one.label))
        .collect::<Vec<_>>()
        .join("; ")
}

#[track_caller]
fn check(rows: &[(&str, &str)]) {
    let wrong = rows
        .iter()
        .map(|(text, expected)| (text, formed(text), expected))
        .filter(|(_, found, expected)| found != *expected);
    let wrong: Vec<_> = wrong.map(|(text, found, _)| format!("{text} => {found}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn relationships_keep_their_direction() {
    check(&[
        ("My son Bo is here.", "relationship: owner | parent | Bo"),
        (
            "Bo left Acme for Globex in 2021.",
            "relationship (ended): Bo | employment | Acme | 2021; relationship: Bo | employment | Globex | 2021",
        ),
        ("Ines is my mother.", "relationship: Ines | parent | owner"),
        ("my boss tove is away", "relationship: owner | reports_to | tove"),
        ("Tove reports to me.", "relationship: Tove | reports_to | owner"),
        ("Ana, Bo's daughter, waved.", "relationship: Bo | parent | Ana"),
        ("Ana and Bo got married last June.", "relationship: Ana | spouse | Bo | 2023-06"),
        ("Ana was introduced to Bo by Cy.", "relationship: Ana | introduced_by | Cy"),
        (
            "Ana moved from Acme Labs to Globex in 2021.",
            "relationship (ended): Ana | employment | Acme Labs | 2021; relationship: Ana | employment | Globex | 2021",
        ),
        (
            "Ana works at Acme. // Ana quit last month.",
            "relationship (ended): Ana | employment | Acme | 2024-02",
        ),
    ]);
}

#[test]
fn posts_and_ties_are_read_from_lists_and_go_betweens() {
    check(&[
        ("I met Ana through Bo.", "relationship: owner | introduced_by | Bo"),
        ("Ana is on my team.", "relationship: Ana | colleague | owner"),
        ("Bo's been my best friend since school.", "relationship: Bo | friend | owner"),
        ("Ana works for me.", "relationship: Ana | reports_to | owner"),
        (
            "I'm on the board of Acme Trust, and so is Ana.",
            "relationship: owner | board_member | Acme Trust; relationship: Ana | board_member | Acme Trust",
        ),
        (
            "Ana co-founded Lumen with Bo.",
            "relationship: Ana | founder | Lumen; relationship: Bo | founder | Lumen; relationship: Ana | collaborator | Bo",
        ),
    ]);
}

#[test]
fn a_correction_in_passing_ends_or_denies_the_claim() {
    check(&[
        (
            "I work at Acme. // I no longer work at Acme.",
            "relationship (ended): owner | employment | Acme | 2024-03-05T12:00:00Z",
        ),
        (
            "Ana works at Acme. // Actually Ana works at Globex, not Acme.",
            "relationship: Ana | employment | Globex; relationship (ended): Ana | employment | Acme",
        ),
        (
            "My sister Ana is here. // Ana is my cousin, not my sister.",
            "relationship: Ana | relative | owner; relationship (ended): Ana | sibling | owner",
        ),
    ]);
}

#[test]
fn a_name_is_given_to_the_one_whom_it_fits() {
    check(&[
        (
            "Dr. Ana Reyes is my co-author. // Ana offered to proofread.",
            "commitment: Dr. Ana Reyes | offer | owner | proofread",
        ),
        (
            "My colleague Wei Lam is here. // Our auditor, Wei, is here. // Wei the auditor hates olives.",
            "fact: Wei | Wei hates olives",
        ),
    ]);
}

#[test]
fn commitments_have_sides_acts_and_ends() {
    check(&[
        (
            "Ana said she'd send me the slides by Friday.",
            "commitment: Ana | promise | owner | 2024-03-08 | send me the slides",
        ),
        ("Bo asked me to review his draft.", "commitment: owner | request | Bo | review his draft"),
        (
            "offered to drive bo to the airport tomorrow",
            "commitment: owner | offer | bo | 2024-03-05 | drive bo to the airport",
        ),
        (
            "I owe Ana the report. // Sent Ana the report.",
            "transition: owner | completed | Ana | the report",
        ),
        (
            "I owe Ana the report. // Ana doesn't need the report any more.",
            "transition: owner | cancelled | Ana | the report",
        ),
        (
            "I lent my ladder to Bo. He says he'll bring it back.",
            "commitment: Bo | promise | owner | bring my ladder back",
        ),
        ("I'm waiting on Bo for the invoice.", "commitment: Bo | request | owner | the invoice"),
        (
            "Bo promised to fix the gate. // Bo won't be fixing the gate.",
            "transition: Bo | cancelled | owner | fix the gate",
        ),
        ("Bo promised to fix the gate. // Bo won't be fixing the gate until May.", ""),
        ("I'll send Ana the report. // I sent Ana a draft of the report.", ""),
        ("I'll send Ana the report. // I sent Ana a question about the report.", ""),
        ("I'll send Ana the report. // I finished the report.", ""),
        ("I'll send Ana the budget report. // I sent Ana the sales report.", ""),
        (
            "I promised Ana an introduction to Priya. // I introduced Ana to Nora.",
            "relationship: Ana | introduced_by | owner; interaction: introduction | Ana | Nora",
        ),
        ("Tom owes me $20. // Tom paid me back.", "transition: Tom | completed | owner | $20"),
        ("I owe Ana the report. // I drafted the report for Ana.", ""),
        ("I owe Ana the report. // I haven't sent Ana the report.", ""),
        ("I owe Ana the report. // I sent Bo the report.", ""),
        ("I owe Ana the report. // Finished half of the report.", ""),
    ]);
}

#[test]
fn any_cut_of_any_scenario_is_read_without_a_fault() {
    for turn in corpus::load("development-a").scenarios.iter().flat_map(|scenario| &scenario.turns)
    {
        let cuts = turn.text.match_indices([' ', '\'']).map(|(at, _)| at);
        for text in cuts.flat_map(|at| [&turn.text[..at], &turn.text[at..]]) {
            let findings = kith_formation::Message { text, ..turn.message() }.extract();
            assert!(
                findings.found.iter().all(|finding| text.get(finding.span.clone()).is_some()),
                "{text}"
            );
        }
    }
}

#[test]
fn only_whole_facts_of_a_reliable_sort_are_formed() {
    check(&[
        (
            "I prefer rowing to sailing, so what should I buy?",
            "fact: owner | I prefer rowing to sailing",
        ),
        ("My friend Bo has asthma.", "relationship: Bo | friend | owner; fact: Bo | Bo has asthma"),
        ("I use a few tools, like pliers and saws.", ""),
        ("I prefer light, cheap tents.", ""),
        ("I prefer swimming between 7-9 AM.", ""),
        ("I'm having trouble with the car.", ""),
        ("I've been studying for two hours.", ""),
        ("Based on the forecast, I packed a coat.", ""),
        ("I'm worried about my hearing.", ""),
        ("I switched from Evernote to Obsidian.", ""),
        ("I switched from Microsoft Word to Obsidian.", ""),
        (
            "I'm thinking of a trip, and my friend Bo suggested Lyon.",
            "relationship: Bo | friend | owner",
        ),
        ("I joined the Riverside Anglers Association.", ""),
        ("I'll message Ana to ask about the book.", ""),
        ("I agreed to stop by ten.", ""),
        ("My colleague is away.", ""),
        ("My lawyer is away.", ""),
        ("I'll show Ana the blue ones.", ""),
        ("Ana offered to help me sort them.", ""),
        (
            "Ana offered to check my draft on March 3.",
            "commitment: Ana | offer | owner | check my draft",
        ),
        (
            "I promised Ana to lend her my old red tent for 10 days. // I had to decline a job of 10 weeks in Leeds.",
            "",
        ),
    ]);
}

#[test]
fn names_are_whole_and_are_no_ordinary_words() {
    check(&[
        ("My friend May Chen is here.", "relationship: May Chen | friend | owner"),
        ("My uncle Will is here.", "relationship: Will | relative | owner"),
        (
            "My friend Luis de los Santos is here.",
            "relationship: Luis de los Santos | friend | owner",
        ),
        ("My colleague लक्ष्मी is here.", "relationship: लक्ष्मी | colleague | owner"),
        ("I'll tidy first. Then I'll send him the forms.", ""),
        (
            "My friend Omar bin Said al-Harthi is here.",
            "relationship: Omar bin Said al-Harthi | friend | owner",
        ),
        ("my friend tom de vries is here", "relationship: tom de vries | friend | owner"),
        ("I gave my son Tylenol.", ""),
        ("I gave my son Kipling a book.", "relationship: owner | parent | Kipling"),
        ("My Partner Center login is broken.", ""),
        ("My work wife is away.", ""),
        ("I met with CloudWatch yesterday.", ""),
        ("See you on Sunday. Love, Dad", ""),
        ("My partner is away. // My partner Jo hates olives.", "fact: Jo | Jo hates olives"),
    ]);
}

#[test]
fn an_everyday_event_ends_no_claim() {
    let known = "My wife Ana works at Acme. Ana lives in Oslo. Ana's birthday is May 3.";
    for text in [
        "Ana and I split up the chores.",
        "Ana left Acme early today.",
        "Ana left Acme at 5 to pick up the kids.",
        "Ana doesn't work at Acme on Fridays.",
        "Ana moved to Marketing.",
        "Ana lives in fear of spiders.",
        "Ana's birthday party is May 11.",
    ] {
        check(&[(&format!("{known} // {text}"), "")]);
    }
}

#[test]
fn a_stated_alias_is_the_same_person() {
    for told in [
        "Robert goes by Bob.",
        "Robert, aka Bob, is here.",
        "I saw Robert. Everyone calls him Bob.",
        "Robert changed his name to Bob.",
    ] {
        let messages = format!("My friend Robert Tamm is here. // {told} // Bob lives in Graz.");
        check(&[(&messages, "fact: Robert Tamm | Bob lives in Graz")]);
    }
}

#[test]
fn two_statements_are_one_claim_only_if_their_words_agree() {
    check(&[
        (
            "Ana prefers rowing to sailing. // Ana prefers sailing to rowing.",
            "fact: Ana | Ana prefers sailing to rowing",
        ),
        (
            "Ana likes yoga before lunch. // Ana likes yoga after lunch.",
            "fact: Ana | Ana likes yoga after lunch",
        ),
        ("Ana owes me €40. // Ana owes me $40.", "commitment: Ana | promise | owner | $40"),
        ("Ana likes yoga before lunch. // Ana no longer likes yoga after lunch.", ""),
        ("Ana loves wine. // Ana really loves wine.", ""),
    ]);
}

/// The floors are a little below the figures in `docs/contributing/quality.md`. No rule was written against this corpus.
#[tokio::test]
async fn the_scores_on_the_holdout_are_above_their_floors() {
    let extract = async |_: &[Turn], turn: &Turn| vec![turn.message().extract()];
    let score = eval::score(&corpus::load("holdout"), false, extract).await;
    assert!(score.precision.rate() >= 0.93, "{}", score.precision);
    assert!(score.direction.rate() >= 0.98, "{}", score.direction);
    for kind in ["relationship", "commitment"] {
        let [_, recall] = score.by_kind[kind];
        assert!(recall.rate() >= 0.7, "{kind}: {recall}");
    }
}
