//! The headers by which the columns of a sheet are recognised.

use itertools::Itertools;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    FullName,
    /// A column that is only called "Name". The other columns show which part of a name it holds.
    Name,
    Prefix,
    Given,
    Middle,
    Family,
    Suffix,
    OtherName,
    Email,
    Phone,
    /// The label of the phone number or related name in the next column, as Google writes it.
    Label,
    Organization,
    JobTitle,
    /// A column that is only called "Title", which may hold "Dr" or a job title.
    Title,
    Birthday,
    /// The year and the month of a birthday that is divided among columns, as Thunderbird writes it.
    BirthYear,
    BirthMonth,
    Note,
    Groups,
    Uid,
    Related,
    RelatedAs(&'static str),
    /// A column that an address book would not have. It marks a list of orders, calls or passwords.
    Unrelated,
}

/// The headers of each column, divided by commas. They are compared by their letters alone, so
/// "E-mail Address" also stands for "Email 2 address".
const HEADERS: &[(Column, &str)] = &[
    (Column::Name, "Name, Nom, Nombre, Nome, Naam, Namn, Navn, Имя, 名前"),
    (
        Column::FullName,
        "Full Name, Display Name, Contact Name, Contact Person, Person, Anzeigename, \
         Vollständiger Name, Nom complet, Nombre completo, Nome completo, ФИО, 姓名, 氏名, 이름",
    ),
    (
        Column::Given,
        "First Name, Given Name, First, Forename, FName, Vorname, Prénom, Prenom, Voornaam, \
         Förnamn, Fornavn, Imię, Primeiro nome, 名",
    ),
    (
        Column::Family,
        "Last Name, Family Name, Surname, Last, LName, Nachname, Familienname, Nom de famille, \
         Apellidos, Apellido, Cognome, Sobrenome, Achternaam, Efternamn, Etternavn, Efternavn, \
         Nazwisko, Фамилия, 姓",
    ),
    (
        Column::Middle,
        "Middle Name, Additional Name, Weitere Vornamen, Deuxième prénom, Segundo nombre, \
         Secondo nome, Tussenvoegsel, Отчество",
    ),
    (Column::Prefix, "Name Prefix, Prefix, Salutation, Anrede"),
    (Column::Suffix, "Name Suffix, Suffix"),
    (Column::OtherName, "Nickname, Nicknames, Maiden Name, Short Name, Spitzname, Surnom, Apodo"),
    (
        Column::Email,
        "E-mail, E-mail Address, E-mail 1 - Value, Emails, Email Addresses, Mail, Email ID, \
         E-Mail-Adresse, Adresse e-mail, Adresse de messagerie, Courriel, Correo, \
         Correo electrónico, Dirección de correo electrónico, Indirizzo posta elettronica, \
         Endereço de email, E-mailadres, E-post, E-postadress, Электронная почта, Эл. почта, \
         メールアドレス, 電子メール アドレス, 电子邮件, 电子邮件地址, 邮箱, 이메일",
    ),
    (
        Column::Phone,
        "Phone, Mobile, Telephone, Phone 1 - Value, Phones, Tel, Cell, Cellphone, Pager, \
         Contact Number, Mobile Number, Home Number, Work Number, Telefon, Telefonnummer, Handy, \
         Mobil, Mobiltelefon, Telefon geschäftlich, Telefon privat, Téléphone, Portable, \
         Tél. mobile, Téléphone mobile, Téléphone (bureau), Téléphone (domicile), Teléfono, Móvil, \
         Teléfono móvil, Teléfono del trabajo, Telefono, Cellulare, Telefone, Celular, Telefoon, \
         Mobiel, Mobiele telefoon, Телефон, 電話番号, 携帯電話, 电话, 手机, 전화번호",
    ),
    (Column::Label, "Phone 1 - Label, Phone 1 - Type, Relation 1 - Label, Relation 1 - Type"),
    (
        Column::Organization,
        "Company, Organization, Organisation, Company Name, Organization Name, Organisation Name, \
         Employer, Firma, Unternehmen, Société, Entreprise, Empresa, Organización, Società, \
         Azienda, Bedrijf, Företag, Организация, 会社名, 公司",
    ),
    (
        Column::JobTitle,
        "Job Title, Position, Organization Title, Profession, Fonction, Cargo, Puesto, Functie, \
         Должность",
    ),
    (Column::Title, "Title"),
    (
        Column::Birthday,
        "Birthday, Date of Birth, Birth Date, DOB, Born, BDay, Geburtstag, Geburtsdatum, \
         Date de naissance, Anniversaire, Cumpleaños, Fecha de nacimiento, Compleanno, \
         Data di nascita, Data de nascimento, Verjaardag, Geboortedatum, День рождения, 誕生日, 生日",
    ),
    (Column::BirthYear, "Birth Year"),
    (Column::BirthMonth, "Birth Month"),
    (Column::Note, "Notes, Note, Comments, Comment, Remarks, Notizen, Notas, Notities, Заметки"),
    (Column::Groups, "Labels, Group Membership, Categories, Groups, Tags, Kategorien"),
    (Column::Uid, "UID, URL, Profile URL"),
    (Column::Related, "Relation 1 - Value"),
    (Column::RelatedAs("spouse"), "Spouse"),
    (Column::RelatedAs("child"), "Children"),
    (Column::RelatedAs("manager"), "Manager's Name"),
    (Column::RelatedAs("assistant"), "Assistant's Name"),
    (
        Column::Unrelated,
        "Password, Amount, Price, Quantity, Subtotal, Order ID, Order Number, Transaction ID, \
         Invoice, Invoice Number, SKU, Duration, Subject, IP Address, Device, Device ID",
    ),
];

/// Words that may stand beside the header of an address or number without changing whose it is.
/// "Work Email" is the contact's own, but "Assistant's Phone" is not.
const QUALIFIERS: &str = "home work business office personal private primary secondary other \
    alternate alternative mobile cell car contact main preferred number numbers no nr address";

/// The words of a header in lower case, without digits and punctuation.
fn words_of(header: &str) -> Vec<String> {
    let words = header.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn look_up(letters: &str) -> Option<Column> {
    let fits = |known: &str| {
        known.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).eq(letters.chars())
    };
    HEADERS.iter().find(|(_, known)| known.split(',').any(fits)).map(|(column, _)| *column)
}

impl Column {
    /// The column that a header stands for.
    pub fn headed(header: &str) -> Option<Column> {
        let words = words_of(header);
        look_up(&words.concat()).or_else(|| {
            let is_qualifier = |word: &&String| QUALIFIERS.split(' ').contains(word.as_str());
            let rest = words.iter().filter(|word| !is_qualifier(word)).join("");
            look_up(&rest).filter(|column| matches!(column, Column::Email | Column::Phone))
        })
    }
}

/// Tells the user which headers make a sheet an address book.
pub const WANTED: &str = "Kith looked for a name (Name, Full Name, First Name, Last Name, Given \
    Name, Family Name or Surname) together with Email, E-mail Address, Phone, Mobile or Birthday, \
    in a table that is not one of orders, calls or passwords";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_known_by_its_letters_and_someone_elses_number_is_not() {
        for (header, expected) in [
            ("E-mail 2 Address", Some(Column::Email)),
            ("work_email", Some(Column::Email)),
            ("Business Phone 2", Some(Column::Phone)),
            ("Phone No.", Some(Column::Phone)),
            ("FIRSTNAME", Some(Column::Given)),
            ("Organization 1 - Name", Some(Column::Organization)),
            ("Assistant's Phone", None),
            ("Company Main Phone", None),
            ("Business Fax", None),
            ("Business Name", None),
            ("E-mail Display Name", None),
            ("Home Address", None),
            ("", None),
        ] {
            assert_eq!(Column::headed(header), expected, "{header}");
        }
    }
}
