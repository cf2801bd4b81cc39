//! OAuth: getting an access token from the user's command, and presenting it by XOAUTH2.

use std::{
    process::{Child, Command, Stdio},
    time::Duration,
};

use kith_domain::limits;
use tokio::{io::AsyncReadExt, net::unix::pipe, time};

use crate::error::Error;

const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(10);
const COMMAND_FAILED: Error = Error::Imap("the token command failed");

/// A process that is killed if nobody waits for it any longer.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Runs a line of shell, and returns the token that it prints. No error repeats what it printed.
pub async fn from_command(command: &str) -> Result<String, Error> {
    let time_limit = Duration::from_secs(limits::IMAP_WAIT_SECONDS as u64);
    let output = time::timeout(time_limit, output_of(command)).await;
    let output = output.map_err(|_| Error::Imap("the token command took too long"))??;
    let token = output.trim_ascii();
    if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) {
        return Err(Error::Imap("the token command must print the access token and nothing else"));
    }
    Ok(String::from_utf8_lossy(token).into_owned())
}

async fn output_of(command: &str) -> Result<Vec<u8>, Error> {
    let child = Command::new("sh")
        .args(["-c", command])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn();
    let mut running = Running(child.map_err(|_| COMMAND_FAILED)?);
    let stdout = running.0.stdout.take().ok_or(COMMAND_FAILED)?;
    let stdout = pipe::Receiver::from_owned_fd(stdout.into()).map_err(|_| COMMAND_FAILED)?;
    let mut output = Vec::new();
    let mut limited = stdout.take(limits::IMAP_TOKEN_BYTES as u64 + 1);
    limited.read_to_end(&mut output).await.map_err(|_| COMMAND_FAILED)?;
    if output.len() > limits::IMAP_TOKEN_BYTES {
        return Err(Error::Imap("the token command printed too much to be a token"));
    }
    loop {
        match running.0.try_wait() {
            Ok(None) => time::sleep(EXIT_POLL_INTERVAL).await,
            Ok(Some(status)) if status.success() => return Ok(output),
            _ => return Err(COMMAND_FAILED),
        }
    }
}

/// The client's side of an XOAUTH2 exchange.
pub struct XOAuth2 {
    first_response: String,
}

impl XOAuth2 {
    pub fn new(user: &str, token: &str) -> XOAuth2 {
        XOAuth2 { first_response: format!("user={user}\x01auth=Bearer {token}\x01\x01") }
    }
}

impl async_imap::Authenticator for XOAuth2 {
    type Response = String;

    /// A server that refuses the token sends a second challenge, which must get an empty response.
    fn process(&mut self, _challenge: &[u8]) -> String {
        std::mem::take(&mut self.first_response)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_token_is_one_word_from_a_command_that_succeeds() {
        assert_eq!(from_command("printf ' qzx.1-a\\r\\n'").await.unwrap(), "qzx.1-a");
        for (command, reason) in [
            ("echo qzx; exit 3", "failed"),
            ("true", "nothing else"),
            ("echo Token: qzx", "nothing else"),
            ("printf 'qzx\\001'", "nothing else"),
            ("yes qzx 2>/dev/null", "too much"),
        ] {
            let problem = from_command(command).await.unwrap_err().to_string();
            assert!(problem.contains(reason) && !problem.contains("qzx"), "{command}: {problem}");
        }
    }
}
