//! What a server says of one mail in its reply to a `FETCH`.

use async_imap::imap_proto::{AttributeValue, MessageSection, SectionPath};

use super::folder::Folder;
use crate::message::{Message, Skip};

#[derive(Default)]
pub struct Fetched<'a> {
    pub uid: u32,
    pub headers: Option<&'a [u8]>,
    /// The whole mail, with its headers.
    pub body: Option<&'a [u8]>,
    /// Its system flags and Gmail's system labels, such as `Draft`, without the backslash.
    system_names: Vec<&'a str>,
}

impl<'a> Fetched<'a> {
    /// Returns `None` if there is no UID, as when the server only announces a change of flags.
    pub fn from_attributes(attributes: &'a [AttributeValue<'a>]) -> Option<Fetched<'a>> {
        let mut fetched = Fetched::default();
        for attribute in attributes {
            match attribute {
                AttributeValue::Uid(uid) => fetched.uid = *uid,
                AttributeValue::BodySection { section: None, data, .. } => {
                    fetched.body = data.as_deref();
                }
                AttributeValue::BodySection {
                    section: Some(SectionPath::Full(MessageSection::Header)),
                    data,
                    ..
                } => fetched.headers = data.as_deref(),
                // Gmail's system labels are the same in every language. It may quote one, and the
                // parser then leaves the backslash doubled.
                AttributeValue::Flags(names) | AttributeValue::GmailLabels(names) => {
                    let system = names.iter().filter(|name| name.starts_with('\\'));
                    fetched.system_names.extend(system.map(|name| name.trim_start_matches('\\')));
                }
                _ => {}
            }
        }
        (fetched.uid != 0).then_some(fetched)
    }

    /// Marks a message as sent, as a draft or as spam, if its folder, flags or labels say so.
    pub fn classify(&self, mut message: Message, folder: &Folder) -> Message {
        let has = |wanted| self.system_names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let draft = (has("Draft") || has("Drafts")).then_some(Skip::Draft);
        let spam = (has("Spam") || has("Junk")).then_some(Skip::Spam);
        message.add_folder(&folder.name);
        message.filed_as_sent |= folder.is_sent || has("Sent");
        message.skip = draft.or(spam).or(folder.skip).or(message.skip);
        message
    }
}

#[cfg(test)]
mod tests {
    use async_imap::imap_proto::Response;

    use super::*;

    #[test]
    fn flags_and_system_labels_classify_a_mail_in_any_folder() {
        let name = "[Gmail]/Kaikki viestit".to_owned();
        let folder = Folder { encoded_name: name.clone(), name, is_sent: false, skip: None };
        for (attributes, is_sent, skip) in [
            (r#"X-GM-LABELS ("\\Draft") FLAGS (\Seen)"#, false, Some(Skip::Draft)),
            (r#"X-GM-LABELS (\Important \Drafts)"#, false, Some(Skip::Draft)),
            (r#"FLAGS (\Seen \DRAFT)"#, false, Some(Skip::Draft)),
            (r#"X-GM-LABELS ("\\Sent" "Work/Drafts")"#, true, None),
            (r#"X-GM-LABELS (\Spam)"#, false, Some(Skip::Spam)),
            (r#"X-GM-LABELS ("\\Inbox" Draft Sent) FLAGS (Junk)"#, false, None),
            (r#"X-GM-LABELS ()"#, false, None),
        ] {
            let line = format!("* 1 FETCH ({attributes} UID 9)\r\n");
            let Ok((_, Response::Fetch(_, parsed))) = Response::parse(line.as_bytes()) else {
                panic!("{line} cannot be parsed");
            };
            let fetched = Fetched::from_attributes(&parsed).unwrap();
            let message = fetched.classify(Message::default(), &folder);
            assert_eq!((message.filed_as_sent, message.skip), (is_sent, skip), "{attributes}");
        }
    }
}
