//! Tests importing over IMAP, from a real Dovecot server on loopback.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Child, Command, Stdio},
};

use kith_tests::{
    App, SPACE, id,
    letters::{ME, counts, letter},
};
use nix::{
    sys::signal::{Signal, kill},
    unistd::{Group, Pid, User, getuid},
};
use serde_json::Value;

use crate::{app, eventually};

const PASSWORD: &str = "qzx-pass word";

/// A Dovecot process, which is stopped when this is dropped.
struct Dovecot(Child);

impl Drop for Dovecot {
    fn drop(&mut self) {
        _ = kill(Pid::from_raw(self.0.id() as i32), Signal::SIGTERM);
        _ = self.0.wait();
    }
}

fn run(folder: &Path, line: &str) {
    let output = Command::new("sh").args(["-c", line]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Starts Dovecot on the `Maildir` in the test's folder, with a self-signed certificate.
async fn dovecot(app: &App, port: u16) -> Dovecot {
    let home = app.folder.path();
    let user =
        if getuid().is_root() { User::from_name("nobody") } else { User::from_uid(getuid()) }
            .unwrap()
            .unwrap();
    let name = &user.name;
    let group = Group::from_gid(user.gid).unwrap().unwrap().name;
    let at = home.display();
    let settings = format!(
        "base_dir = {at}/run\nstate_dir = {at}/run\nlog_path = {at}/dovecot.log\nprotocols = imap\nlisten = 127.0.0.1
         ssl = required\nssl_cert = <{at}/cert.pem\nssl_key = <{at}/key.pem\nmail_location = maildir:{at}/Maildir
         default_login_user = {name}\ndefault_internal_user = {name}\ndefault_internal_group = {group}
         first_valid_uid = 1\nauth_failure_delay = 0
         passdb {{\n driver = passwd-file\n args = {at}/users\n }}
         userdb {{\n driver = static\n args = uid={name} gid={group} home={at}/Maildir\n }}
         service anvil {{\n chroot =\n unix_listener anvil-auth-penalty {{\n mode = 0\n }}\n }}
         service imap-login {{\n chroot =\n inet_listener imap {{\n port = 0\n }}\n inet_listener imaps {{\n port = {port}\n }}\n }}\n"
    );
    app.file("users", format!("vi@example.org:{{PLAIN}}{PASSWORD}\n"));
    fs::set_permissions(home, fs::Permissions::from_mode(0o755)).unwrap();
    run(
        home,
        &format!(
            "[ -f key.pem ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE && chown -R {name} Maildir"
        ),
    );
    let program =
        if Path::new("/usr/sbin/dovecot").exists() { "/usr/sbin/dovecot" } else { "dovecot" };
    let server = Command::new(program).arg("-Fc").arg(app.file("dovecot.conf", settings)).spawn();
    let server = Dovecot(server.expect("Dovecot is needed; ./dev test installs it"));
    eventually("Dovecot listened", async || TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    server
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
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server = dovecot(&app, port).await;
    let url = format!("imaps://vi%40example.org@127.0.0.1:{port}");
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
    let _server = dovecot(&app, port).await;
    assert_eq!(counts(&resume()), [403, 401, 0, 2, 0, 0]);
    assert_eq!(app.owner.list("/people", "display_name").await, ["Bo Lund"]);
    assert!(app.folder.path().join("Maildir/cur/1:2,").exists(), "the message was marked as seen");
    let stored: Vec<u8> =
        app.events().await.into_iter().flat_map(|event| event.content.unwrap().bytes).collect();
    let stored = String::from_utf8(stored).unwrap();
    assert!(stored.contains(&url) && !stored.contains("qzx"));
}
