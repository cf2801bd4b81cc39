//! What mail programs and Gmail call their own folders and labels, in many languages.

use std::{collections::HashMap, sync::LazyLock};

use kith_domain::normalise;

/// What a folder or a label holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Sent,
    /// Mail that was never sent.
    Drafts,
    Spam,
}

/// The names in each list are separated by commas. Case, accents and punctuation do not count.
const SENT: &str = "sent, sent items, sent mail, sent messages, gesendet, gesendete elemente, \
    gesendete objekte, gesendete nachrichten, envoyé, envoyés, éléments envoyés, messages envoyés, \
    enviado, enviados, enviadas, elementos enviados, itens enviados, e-mails enviados, \
    correio enviado, enviats, bidalitakoak, posta inviata, inviati, inviata, inviato, verzonden, \
    verzonden items, verzonden berichten, skickat, skickade, skickade meddelanden, sendt, sendte, \
    sendt post, sendt e-post, sendte elementer, sendte mails, lähetetyt, lähetetty, \
    lähetetyt viestit, wysłane, elementy wysłane, odesláno, odeslané, odeslaná pošta, odoslané, \
    odoslaná pošta, elküldve, elküldött, elküldött levelek, elküldött elemek, trimise, \
    mesaje trimise, poslano, poslato, poslana pošta, saadetud, saadetud kirjad, nosūtītie, \
    nosūtītās, išsiųsta, išsiųsti, išsiųsti laiškai, gönderildi, gönderilmiş, gönderilenler, \
    gönderilmiş postalar, gönderilmiş öğeler, απεσταλμένα, отправленные, отправлено, надіслані, \
    надіслано, изпратени, изпратена поща, послато, послате, נשלח, דואר יוצא, פריטים שנשלחו, \
    المرسلة, البريد المرسل, الرسائل المرسلة, ارسال شده, भेजे गए, भेजी गई मेल, ส่งแล้ว, đã gửi, \
    thư đã gửi, terkirim, pesan terkirim, dihantar, naipadala, 送信済み, 送信済みメール, \
    送信済みアイテム, 已发送, 已发邮件, 已发送邮件, 寄件備份, 已傳送, 已寄出, 보낸편지함, 보낸 편지함";

const DRAFTS: &str = "draft, drafts, outbox, unsent messages, templates, entwürfe, entwurf, \
    postausgang, brouillons, brouillon, boîte d'envoi, borradores, borrador, bandeja de salida, \
    rascunhos, rascunho, esborranys, zirriborroak, bozze, bozza, posta in uscita, concepten, \
    postvak uit, utkast, kladder, kladde, udkast, drög, luonnokset, luonnos, wersje robocze, \
    wersja robocza, kopie robocze, robocze, koncepty, rozepsané, piszkozatok, piszkozat, ciorne, \
    mesaje nefinalizate, schițe, skice, nacrti, nedovršene, osnutki, mustandid, melnraksti, \
    juodraščiai, taslaklar, taslak, πρόχειρα, черновики, черновик, чернетки, чернетка, чернови, \
    недовршене, нацрти, טיוטות, טיוטה, المسودات, مسودات, مسودة, پیش\u{200c}نویس\u{200c}ها, ड्राफ़्ट, ड्राफ्ट, \
    ร่างจดหมาย, ฉบับร่าง, thư nháp, bản nháp, draf, mga draft, rasimu, konsepte, 下書き, 草稿, 草稿箱, \
    임시보관함, 임시 보관함";

const SPAM: &str = "spam, junk, junk mail, junk email, junk e-mail, bulk mail, spamverdacht, \
    courrier indésirable, indésirables, pourriel, correo no deseado, lixo eletrônico, \
    correu brossa, posta indesiderata, ongewenste e-mail, skräppost, søppelpost, uønsket e-post, \
    uønsket mail, ruslpóstur, roskaposti, wiadomości-śmieci, nevyžádaná pošta, nevyžiadaná pošta, \
    levélszemét, neželjena pošta, vsiljena pošta, rämpspost, mēstules, šlamštas, istenmeyen, \
    gereksiz e-posta, ανεπιθύμητα, спам, нежелательная почта, непожељне, ספאם, דואר זבל, \
    الرسائل غير المرغوب فيها, غير مرغوب فيه, هرزنامه, स्पैम, จดหมายขยะ, สแปม, thư rác, 迷惑メール, \
    垃圾邮件, 垃圾郵件, 스팸, 스팸함, 스팸편지함";

/// How the word "category" begins. Gmail puts it in the label of each of its categories.
const CATEGORY_STEMS: &str = "categor, kategor, kategoo, luokka, flokkur, категор, κατηγορ, \
    קטגורי, فئة, دسته, श्रेणी, कैटगरी, หมวดหมู่, danh mục, カテゴリ, 类别, 類別, 카테고리";

/// How the names of the categories for advertising and for social networks begin.
const BULK_STEMS: &str = "promo, reklam, reclam, werbung, tarjou, kampan, oferty, tanıtım, \
    pakkumi, akcij, промо, реклам, προσφορ, προωθ, קידומי, מבצעים, ترويج, عروض, تبلیغ, प्रचार, प्रमोशन, \
    โปรโม, quảng cáo, khuyến mãi, プロモーション, 推广, 促销, 促銷, 宣傳, 프로모션, socia, sozia, sosia, \
    sosya, sotsia, społecz, közösség, društven, družab, соц, друштв, κοινωνικ, חברתי, اجتماع, सामाजिक, \
    सोशल, โซเชียล, xã hội, ソーシャル, 社交, 소셜";

fn folded(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(normalise::searchable)
}

/// What a folder or a label of this name holds, if the name tells.
pub fn holds(name: &str) -> Option<Holds> {
    static KNOWN: LazyLock<HashMap<String, Holds>> = LazyLock::new(|| {
        let lists = [(SENT, Holds::Sent), (DRAFTS, Holds::Drafts), (SPAM, Holds::Spam)];
        let entries = |(list, holds)| folded(list).map(move |name| (name, holds));
        lists.into_iter().flat_map(entries).collect()
    });
    KNOWN.get(&normalise::searchable(name)).copied()
}

/// Whether a label is that of Gmail's category for advertising or for social networks, in a form
/// such as `Category Social`, `Catégorie : Promotions` or `Kategorie „Werbung“`.
pub fn is_bulk_category(label: &str) -> bool {
    static CATEGORY: LazyLock<Vec<String>> = LazyLock::new(|| folded(CATEGORY_STEMS).collect());
    static BULK: LazyLock<Vec<String>> = LazyLock::new(|| folded(BULK_STEMS).collect());
    let words = normalise::searchable(label);
    // A stem in Latin letters must begin a word, so that "Association" is not "Social".
    let has = |stem: &String| {
        words.match_indices(stem).any(|(start, _)| {
            !words[..start].ends_with(|before: char| before.is_ascii_alphabetic())
        })
    };
    // Only the labels that a user makes are nested.
    !label.contains('/') && CATEGORY.iter().any(has) && BULK.iter().any(has)
}
