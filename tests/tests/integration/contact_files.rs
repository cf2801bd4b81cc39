//! Tests importing and exporting contacts as vCard and CSV.
