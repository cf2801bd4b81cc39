use itertools::Itertools;
use kith_domain::{command::Contact, limits, record::DateOrder};

use crate::contacts::testing::{read, read_with, related, saved_forms};

#[test]
fn google_and_outlook_give_the_same_contact_however_it_was_saved() {
    let expected = Contact {
        name: Some("Inès Falk".into()),
        emails: vec!["ines@post.example".into(), "falk@work.example".into()],
        phones: vec!["+44 7700 900100".into()],
        organization: Some("Norvik".into()),
        title: Some("Pilot".into()),
        birthday: Some("1988-05-23".into()),
        related: vec![related("spouse", "Tom Hale")],
        note: Some("Sails \"Tern\".\nLikes tea.".into()),
        ..Contact::default()
    };
    let google = "Inès,Falk,1988-05-23,NOTE,* Home,ines@post.example ::: falk@work.example,\
        Mobile,+44 7700 900100,Work Fax,+44 20 7946 0100,Norvik,Pilot,Spouse,Tom Hale";
    for sheet in [
        format!(
            "First Name,Last Name,Birthday,Notes,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Label,\
             Phone 1 - Value,Phone 2 - Label,Phone 2 - Value,Organization Name,Organization Title,\
             Relation 1 - Label,Relation 1 - Value\n{google}\n"
        ),
        format!(
            "Name,Given Name,Family Name,Birthday,Notes,E-mail 1 - Type,E-mail 1 - Value,\
             Phone 1 - Type,Phone 1 - Value,Phone 2 - Type,Phone 2 - Value,Organization 1 - Name,\
             Organization 1 - Title,Relation 1 - Type,Relation 1 - Value\nInès Falk,{google}\n"
        ),
        "Title,First Name,Last Name,Company,Job Title,Assistant's Phone,Mobile Phone,Birthday,\
         E-mail Address,E-mail Type,E-mail 2 Address,Notes,Spouse\nCapt.,Inès,Falk,Norvik,Pilot,\
         555-0100,+44 7700 900100,5/23/1988,ines@post.example,SMTP,falk@work.example,NOTE,Tom Hale\n"
            .to_owned(),
    ] {
        let sheet = sheet.replace("NOTE", "\"Sails \"\"Tern\"\".\nLikes tea.\"");
        for delimiter in [",", ";", "\t", "|"] {
            for bytes in saved_forms(&sheet.replace(',', delimiter)) {
                assert_eq!(read(bytes).contacts, std::slice::from_ref(&expected), "{sheet}");
            }
        }
    }
}

#[test]
fn linkedins_notes_and_its_rows_for_hidden_people_are_passed_over() {
    let outcome = read(
        "Notes:\n\"Some addresses, you will see, are missing.\"\n\n\
         First Name,Last Name,URL,Email Address,Company,Position,Connected On\n\
         Ines,\"Falk, MBA\",https://www.linkedin.com/in/ines-0,,Norvik,Pilot,03 Jan 2024\n\
         ,,,,,,04 Jan 2024\n",
    );
    assert_eq!(outcome.names(), ["Ines Falk"]);
    assert_eq!(outcome.contacts[0].uid.as_deref(), Some("https://www.linkedin.com/in/ines-0"));
    assert!(outcome.failures.is_empty());
}

#[test]
fn any_sheet_with_known_headers_is_read() {
    for sheet in [
        "Crew list;;\n;;\nVorname;Name;Handy\nInes;Falk;0171 0000000\n;;\n",
        "sep=;\nNombre;Apellidos;Correo\nInes;Falk;ines@post.example\nNombre;Apellidos;Correo\n",
        "name, birthday\nInes Falk, 3 May",
        "\tName\tEmail\n0\tInes Falk\t\n",
    ] {
        assert_eq!(read(sheet).names(), ["Ines Falk"], "{sheet}");
    }
}

#[test]
fn another_table_is_refused_with_the_headers_and_a_text_is_no_table() {
    for table in [
        "Who,Where\nInes Falk,ines@post.example\n",
        "name,url,email,password\nShop,https://shop.example,me@post.example,secret\n",
        "Name,Phone,Duration\nInes Falk,555-0100,62\n",
        "Name,Company\nKettle,Norvik\n",
    ] {
        let outcome = read(table);
        assert!(outcome.messages.is_empty(), "{table}");
        assert!(outcome.failures[0].contains("First Name, Last Name"), "{table}");
    }
    let letter = read("Please send me your name, phone\nand the rest of it.\nThanks\n");
    assert_eq!(letter.failures, ["it is not in a format that Kith reads"]);
    let form = read("Please send these:\nname, phone\nThanks, Bo\nSee you\n");
    assert!(form.messages.is_empty());
}

#[test]
fn a_birthday_in_three_columns_is_put_together() {
    let outcome = read("Name,Birth Year,Birth Month,Birth Day\nBo,1980,3,4\nVi,,3,4\n");
    let birthdays = outcome.contacts.into_iter().filter_map(|one| one.birthday).collect_vec();
    assert_eq!(birthdays, ["1980-03-04", "--03-04"]);
}

#[test]
fn an_ambiguous_birthday_is_settled_by_the_file_or_the_option_and_never_guessed() {
    for (others, order, expected) in [
        ("23/4/1975", None, Some("1980-04-03")),
        ("4/23/1975", None, Some("1980-03-04")),
        ("4/23/1975", Some(DateOrder::DayFirst), Some("1980-03-04")),
        ("1975-04-23", Some(DateOrder::DayFirst), Some("1980-04-03")),
        ("1975-04-23", None, None),
        ("23/4/1975 4/23/1975", None, None),
    ] {
        let rows = others.split(' ').map(|date| format!("Bo,{date}")).join("\n");
        let outcome = read_with(format!("Name,Birthday\nInes,3/4/1980\n{rows}"), order);
        let ines = outcome.contacts.iter().find(|one| one.name.as_deref() == Some("Ines"));
        assert_eq!(ines.unwrap().birthday.as_deref(), expected, "{others}");
        assert_eq!(outcome.warnings().contains("--date-order"), expected.is_none());
    }
}

#[test]
fn a_damaged_row_is_counted_and_the_rest_is_read() {
    let large = format!("Al,{}", "x".repeat(limits::CARD_BYTES));
    for (damaged, reason) in [
        (&b"\"Al,al@post.example"[..], "quote"),
        (b"Hale, Al,al@post.example", "more cells"),
        (b"J\xf8rn,jorn@post.example", "not UTF-8"),
        (large.as_bytes(), "over the limit"),
    ] {
        for rest in ["\nVi,\n", "\n\"Vi\",\"\"\n"] {
            let outcome = read([b"Name,Email\nBo,\n", damaged, rest.as_bytes()].concat());
            assert_eq!(outcome.names(), ["Bo", "Vi"]);
            assert!(matches!(&outcome.failures[..], [only] if only.contains(reason)), "{reason}");
        }
    }
}

#[test]
fn a_value_that_is_left_out_gives_a_warning() {
    let outcome = read("Name,Email,Phone,Birthday\nBo,/o=Norvik/cn=bo,4.47701E+11,32266\n");
    assert_eq!(outcome.contacts, [Contact { name: Some("Bo".into()), ..Contact::default() }]);
    assert_eq!(outcome.messages[0].warnings.len(), 3);
}
