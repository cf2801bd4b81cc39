//! Tests who joins the directory from real-world mail, and under which name.
