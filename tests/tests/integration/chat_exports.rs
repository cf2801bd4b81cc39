//! Tests importing WhatsApp exports and the text of SMS backups.
