//! Finding the files and mailboxes that an import names, and reading them into a catalog.

use std::path::Path;

use kith_domain::{
    Id,
    record::{Input, Owner},
};
use kith_sources::{Catalog, Mailbox, ReadOptions};

use super::{Imports, request::ImportRequest};
use crate::Result;

impl Imports {
    /// Does what [`Imports::read_inputs_with`] does with the default options.
    pub async fn read_inputs(
        &self,
        space: Id,
        inputs: &[Input],
        logins: &[Mailbox],
    ) -> Result<Catalog> {
        self.read_inputs_with(space, inputs, logins, &ImportRequest::default()).await
    }

    /// Reads the inputs of an import. `space` is [`Id::NIL`] if the space does not exist yet. An IMAP
    /// input uses the one of `logins` that has its URL, because an import's record holds no password.
    pub async fn read_inputs_with(
        &self,
        space: Id,
        inputs: &[Input],
        logins: &[Mailbox],
        options: &ImportRequest,
    ) -> Result<Catalog> {
        let located = inputs.iter().map(|input| self.locate(space, input, logins));
        let located = located.collect::<Result<_>>()?;
        let owner = if space == Id::NIL {
            Owner::default()
        } else {
            self.store.owner_record(space).await?
        };
        let stored_addresses = owner.addresses.into_iter().map(|address| address.label.value);
        let stored_names = owner.names.into_iter().map(|name| name.value);
        let options = ReadOptions {
            now: self.store.now().await?,
            own_addresses: options.own_addresses().into_iter().chain(stored_addresses).collect(),
            own_names: options.own_names().into_iter().chain(stored_names).collect(),
            timezone: owner.timezone,
            date_order: options.date_order,
            with_text: options.with_text,
        };
        Ok(Catalog::read_with(located, &options).await?)
    }

    /// Says where an input can be read. This starts an upload's lifetime again.
    fn locate(&self, space: Id, input: &Input, logins: &[Mailbox]) -> Result<kith_sources::Input> {
        Ok(match input {
            Input::Path(path) => {
                let path = Path::new(path);
                let name = short_name(path, path.is_file()).to_string_lossy();
                kith_sources::Input::Path(path.into(), name.into())
            }
            Input::Imap(url) => match logins.iter().find(|login| login.url() == url) {
                Some(login) => kith_sources::Input::Imap(login.clone()),
                None => kith_sources::Input::Imap(Mailbox::parse(url)?),
            },
            Input::Upload { id, name } => {
                kith_sources::Input::Path(self.store.uploads.renew(space, *id), name.clone())
            }
        })
    }
}

/// The end of a path, from the part that names its mail folder. That name tells sent mail from drafts.
///
/// An mbox or a folder names itself, as in `Sent.mbox`. A single message is named with the folder that
/// holds it, as in `Sent/1.eml`. A Maildir's `cur` and `new` are passed over, as in `Sent/cur/1`.
fn short_name(path: &Path, is_file: bool) -> &Path {
    let is_cur_or_new = |path: &Path| path.ends_with("cur") || path.ends_with("new");
    let is_in_maildir = path.parent().is_some_and(is_cur_or_new);
    let is_single_message =
        is_file && path.extension().is_none_or(|extension| extension == "eml" || is_in_maildir);
    let folder = if is_single_message { path.parent() } else { Some(path) };
    let parts = 1 + usize::from(is_single_message) + usize::from(folder.is_some_and(is_cur_or_new));
    let prefix = path.ancestors().nth(parts);
    prefix.and_then(|prefix| path.strip_prefix(prefix).ok()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_named_from_its_mail_folder_on() {
        for (path, is_file, expected) in [
            ("/home/ana/Sent.mbox", true, "Sent.mbox"),
            ("/home/ana/Sent", false, "Sent"),
            ("/home/ana/Sent/1.eml", true, "Sent/1.eml"),
            ("/home/ana/Sent/cur", false, "Sent/cur"),
            ("/home/ana/Sent/new/1700.M1.host", true, "Sent/new/1700.M1.host"),
            ("1.eml", true, "1.eml"),
        ] {
            assert_eq!(short_name(Path::new(path), is_file), Path::new(expected));
        }
    }
}
