//! Recognising the addresses and names of services and programs, in many languages. These rules
//! apply beside the policy's `role_mailboxes` and `group_words`.

use super::{mailbox::Mailbox, names::Name, word_list::WordList};

/// Phrases that mark a service wherever they occur, with their spaces and hyphens left out. They
/// ask for no reply, end a subscription, or name a customer service.
static PHRASES: WordList = WordList::new(
    "noreply donotreply dontreply noresponse autoreply nepasrepondre pasdereponse nichtantworten \
    keineantwort noresponder norespondas nocontestar naoresponda naoresponder nonrispondere \
    nietbeantwoorden nietantwoorden geenantwoord svarainte ikkesvar eivastausta alavastaa \
    nieodpowiadaj neodpovidejte neodpovedajte nevalaszolj yanitlamayin \
    unsubscribe optout abmelden abmeldung abbestellen desabonnement desinscription darsedebaja \
    descadastr disiscri afmelden uitschrijven avregistrer newsletter nieuwsbrief nyhetsbrev \
    nyhedsbrev uutiskirje mailerdaemon \
    customerservice customercare customersupport kundenservice kundendienst kundenbetreuung \
    kundencenter kundensupport kundeninfo kundservice kundeservice kundtjänst kundesenter \
    kundecenter klantenservice klantendienst serviceclient relationclient serviceconsommateur \
    servizioclienti assistenzaclienti atencionalcliente atencioncliente servicioalcliente \
    serviciocliente atendimento apoioaocliente faleconosco asiakaspalvelu obsługaklienta \
    biuroobsługi zákaznick ügyfélszolgálat müşterihizmetleri servicedesk servicecenter \
    поддержк 客服 カスタマー サポート 고객센터",
);

/// Words for a function or a department that are nobody's name.
static FUNCTIONS: WordList = WordList::new(
    "kontakt kontakty kontakta contacto contactos contato contatti contatto contacts contactus \
    iletişim kapcsolat infos informacion informacje informatie information informations \
    informazioni anfrage anfragen auskunft bestellung bestellungen bewerbung buchhaltung buchung \
    büro buero empfang kanzlei praxis rechnung rechnungen redaktion reservierung rezeption \
    sekretariat vertrieb verkauf versand verwaltung zentrale benachrichtigung datenschutz \
    accueil assistance commande commandes comptabilité facturation facture factures \
    recrutement secrétariat ventes administración ayuda clientes facturación facturas \
    notificaciones oficina pedidos recepción reservas secretaria soporte ventas financeiro \
    suporte vendas amministrazione assistenza fatture ordini prenotazioni segreteria supporto \
    ufficio vendite administratie bestellingen facturen factuur receptie secretariaat verkoop \
    bokning faktura faktury kansli postmottak firmapost laskutus myynti toimisto biuro pomoc \
    recepcja rezerwacje sklep zamówienia objednávky obchod podpora podatelna destek invoice \
    reservation automailer",
);

/// Words that mark a service only as the whole of the part before the `@`, and only if the name
/// beside the address does not have them. Some are also names.
static WHOLE_MAILBOXES: WordList = WordList::new(
    "hallo hola hej hei ciao hilfe aide sav sac bok baja bilgi geral comercial commercial presse \
    prensa stampa order customer remove unsub leave robot bonjour mairie termine",
);

/// How the addresses by which a mailing list is managed begin and end.
const LIST_PREFIXES: [&str; 5] = ["leave-", "unsub-", "remove-", "owner-", "join-"];
const LIST_SUFFIXES: [&str; 5] = ["-leave", "-unsub", "-remove", "-owner", "-join"];

/// The first labels of the domains that receive mail for a program, as in `reply.example.org`.
static HOSTS: WordList =
    WordList::new("reply replies bounce bounces unsub leave notifications notify");

/// A run of at least this many letters and digits may be a token that a program made.
const TOKEN_CHARS: usize = 20;
/// A token changes between letters and digits at least this often. A name with a year does so once.
const TOKEN_CHANGES: usize = 6;

/// Whether an address is that of a service or a program. `name` is the display name beside it.
pub fn is_service_address(mailbox: &Mailbox, name: Option<&Name>) -> bool {
    let letters = mailbox.words.concat();
    let subdomain = mailbox.domain.split('.').rev().skip(2).last().unwrap_or_default();
    let has_full_name = name.is_some_and(Name::is_full);
    let is_surname = name.is_some_and(|name| name.is_full() && name.words.contains(&letters));
    PHRASES.occurs_in(&letters)
        || (mailbox.words.iter().any(|word| FUNCTIONS.has(word)) && !is_personal(mailbox, name))
        || FUNCTIONS.has(&letters)
        || (WHOLE_MAILBOXES.has(&letters) && !is_surname)
        || LIST_PREFIXES.iter().any(|prefix| mailbox.local.starts_with(prefix))
        || LIST_SUFFIXES.iter().any(|suffix| mailbox.local.ends_with(suffix))
        || HOSTS.has(subdomain)
        || PHRASES.occurs_in(subdomain)
        || (!has_full_name && mailbox.local.split(['.', '-', '_', '=']).any(is_token))
}

/// Whether an address holds the given name from a full name, as `ana.buero@` does of Ana Ruiz.
fn is_personal(mailbox: &Mailbox, name: Option<&Name>) -> bool {
    name.is_some_and(|name| {
        name.is_full()
            && !is_service_name(name)
            && name.words.first().is_some_and(|given| mailbox.words.contains(given))
    })
}

/// Whether a display name is that of a service, such as "Norvik Kundenservice" or "Do Not Reply".
pub fn is_service_name(name: &Name) -> bool {
    PHRASES.occurs_in(&name.words.concat()) || name.words.iter().any(|word| FUNCTIONS.has(word))
}

/// Whether a part of an address looks made by a program, as `7f3a9c01d4e85b62a0c7` does.
fn is_token(part: &str) -> bool {
    let pairs = part.as_bytes().windows(2);
    let changes = pairs.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    part.len() >= TOKEN_CHARS && changes.count() >= TOKEN_CHANGES
}
