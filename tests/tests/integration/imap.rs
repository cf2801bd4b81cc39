//! Tests importing over IMAP, from a real Dovecot server on loopback.

mod dovecot;
mod following;

use std::{
    fs,
    process::{Command, Output, Stdio},
};

use dovecot::{Dovecot, PASSWORD, make_certificate, shell};
use kith_tests::{
    App, SPACE, id,
    letters::{ME, counts, letter},
};
use serde_json::Value;

use crate::{app, eventually};

const BO: &str = "Bo Lund <bo@example.org>";

/// Prepares `kith import`, in the test's folder, with the right password and certificate.
fn import_command(app: &App, arguments: &[&str]) -> Command {
    let mut command =
        app.command(&[&["import"], arguments, &["--space", SPACE, "--json"]].concat());
    command.env("KITH_IMAP_PASSWORD", PASSWORD).env("KITH_IMAP_CERTIFICATE", "cert.pem");
    command.current_dir(app.folder.path()).stdout(Stdio::piped());
    command
}

#[track_caller]
fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The content of every event in the log.
async fn stored_text(app: &App) -> String {
    let events = app.events().await.into_iter();
    String::from_utf8(events.flat_map(|event| event.content.unwrap().bytes).collect()).unwrap()
}

#[tokio::test]
async fn imap_is_read_over_tls_unchanged_and_resumed_with_no_password_stored() {
    let app = app().await;
    for n in 0..400 {
        app.file(
            &format!("Maildir/.Sent/cur/{n}:2,"),
            letter(1 + n % 28, ME, "Bo Lund <bo@example.org>", "", &format!("Note {n}")),
        );
    }
    app.file("Maildir/cur/1:2,", letter(1, "bo@example.org", ME, "", "Unread"));
    app.file("Maildir/cur/2:2,D", letter(2, ME, "cy@example.org", "", "Draft"));
    app.file("Maildir/.Entw&APw-rfe/cur/1:2,", letter(2, ME, "cy@example.org", "", "Entwurf"));
    let server = Dovecot::start(&app, "").await;
    let port = server.port;
    let url = server.url();
    let command = |what: &[&str], password: &str, trusted: &str| {
        let mut command = app.command(
            &[&["import"], what, &["--space", SPACE, "--json", "--log", "trace"]].concat(),
        );
        command
            .env("KITH_IMAP_PASSWORD", password)
            .env("SSL_CERT_FILE", app.folder.path().join(trusted));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    };
    for (password, trusted, reason) in
        [("qzx-wrong", "cert.pem", "refused"), (PASSWORD, "users", "TLS failed")]
    {
        let stderr_text = String::from_utf8(
            command(&[&url, "--all"], password, trusted).output().unwrap().stderr,
        )
        .unwrap();
        assert!(stderr_text.contains(reason) && !stderr_text.contains("qzx"), "{stderr_text}");
    }

    let with_password = url.replace("@127", ":qzx-pass%20word@127");
    let mut first =
        command(&[&with_password, "--all"], "", "cert.pem").stderr(Stdio::null()).spawn().unwrap();
    eventually("a slice committed", async || !app.owner.all("/people").await.is_empty()).await;
    first.kill().and_then(|()| first.wait()).unwrap();
    drop(server);
    let import = id(&app.owner.all("/people/imports").await[0]);
    let resume = || {
        serde_json::from_slice::<Value>(
            &command(&["resume", &import], PASSWORD, "cert.pem").output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(resume()["state"], "failed");
    let _server = Dovecot::start_on(&app, port, "").await;
    assert_eq!(counts(&resume()), [403, 401, 0, 2, 0, 0]);
    assert_eq!(app.owner.list("/people", "display_name").await, ["Bo Lund"]);
    assert!(app.folder.path().join("Maildir/cur/1:2,").exists(), "the message was marked as seen");
    let stored = stored_text(&app).await;
    assert!(stored.contains(&url) && !stored.contains("qzx"));
}

#[tokio::test]
async fn an_oauth_token_is_asked_for_at_each_connection_and_never_kept() {
    let app = app().await;
    app.file("Maildir/.Sent/cur/1:2,", letter(1, ME, BO, "", "Hello"));
    // Dovecot checks a bearer token against its password file, and takes no other kind of login.
    app.file("users", "vi@example.org:{PLAIN}qzx.token\n");
    let server = Dovecot::start(&app, "auth_mechanisms = xoauth2").await;
    let run = |arguments: &[&str], token: &str| {
        app.file("token", token);
        let mut command = import_command(&app, arguments);
        command.args(["--log", "trace", "--token-command", "echo >> calls; cat token"]);
        let output = command.output().unwrap();
        assert!(!format!("{output:?}").contains("qzx"), "{output:?}");
        output
    };
    let refused = run(&[&server.url(), "--all", "--follow"], "qzx.expired\n");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("OAuth token"), "{refused:?}");
    let preview = report(&run(&[&server.url(), "--all", "--preview"], "qzx.token\n"));
    let resumed = report(&run(&["resume", &id(&preview)], "qzx.token\n"));
    assert_eq!(counts(&resumed), [1, 1, 0, 0, 0, 0]);
    assert_eq!(fs::read_to_string(app.folder.path().join("calls")).unwrap(), "\n\n\n");
    let stored = stored_text(&app).await;
    assert!(!stored.contains("qzx") && !stored.contains("cat token"));
}

#[tokio::test]
async fn what_the_server_refuses_is_counted_and_the_rest_is_read() {
    // These are the three ways in which Dovecot can answer for a mail that it cannot read.
    for failure in ["no-after", "disconnect-after", "disconnect-immediately"] {
        let app = app().await;
        for n in 1..=6 {
            app.file(&format!("Maildir/cur/{n}:2,"), letter(n, BO, ME, "", "Received"));
        }
        app.file("Maildir/.Archive/cur/1:2,", letter(7, BO, ME, "", "Archived"));
        app.file("Maildir/.Sent/cur/1:2,", letter(8, ME, BO, "", "Sent"));
        let server = Dovecot::start(&app, &format!("imap_fetch_failure = {failure}")).await;
        let locked = "Maildir/cur/2:2, Maildir/cur/5:2, Maildir/.Archive/cur";
        let import = || report(&import_command(&app, &[&server.url(), "--all"]).output().unwrap());

        shell(app.folder.path(), &format!("chmod 0 {locked}"));
        let first = import();
        shell(app.folder.path(), &format!("chmod 755 {locked}"));
        assert_eq!(counts(&first), [8, 5, 0, 0, 0, 3], "{failure}: {first}");
        let failures = first["failures"].as_array().unwrap().iter();
        let places: Vec<_> =
            failures.map(|one| format!("{} {}", one["file"], one["offset"])).collect();
        assert_eq!(places, [r#""Archive" 0"#, r#""INBOX" 2"#, r#""INBOX" 5"#]);
        assert_eq!(counts(&import()), [8, 3, 5, 0, 0, 0], "{failure}");
    }
}

#[tokio::test]
async fn a_self_signed_authority_is_trusted_only_when_it_is_named() {
    let app = app().await;
    app.file("Maildir/cur/1:2,", letter(1, BO, ME, "", "Hello"));
    let authority = "-addext basicConstraints=critical,CA:TRUE";
    let for_loopback = format!("{authority} -addext subjectAltName=IP:127.0.0.1");
    make_certificate(&app, "other", &for_loopback);
    for (options, named, system, problem) in [
        (&for_loopback[..], Some("cert.pem"), "other.pem", None),
        (&for_loopback, None, "cert.pem", None),
        (&for_loopback, None, "other.pem", Some("--certificate")),
        (&for_loopback, Some("other.pem"), "other.pem", Some("TLS failed")),
        (&for_loopback, Some("users"), "cert.pem", Some("no certificate")),
        (authority, Some("cert.pem"), "other.pem", None),
        (authority, None, "cert.pem", Some("another host")),
    ] {
        make_certificate(&app, "cert", options);
        let server = Dovecot::start(&app, "").await;
        let mut command = import_command(&app, &[&server.url(), "--all", "--preview"]);
        command.env_remove("KITH_IMAP_CERTIFICATE").env("SSL_CERT_FILE", system);
        let output =
            command.args(named.map(|file| format!("--certificate={file}"))).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.success(), problem.is_none(), "{named:?} {system}: {stderr}");
        assert!(stderr.contains(problem.unwrap_or_default()), "{stderr}");
    }
}
