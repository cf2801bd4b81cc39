//! Drives the official MCP SDK's client, which runs in a Node process of its own.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use kith_domain::limits;
use kith_tests::App;
use serde_json::{Value, json};

/// The client's process. It takes one call on each line of its input, and prints one reply on each
/// line.
pub struct Sdk {
    node: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Sdk {
    /// Starts the client. `arguments` are `stdio` and a command line, or `http`, a URL and a token.
    pub fn start(app: &App, arguments: &[&str]) -> Sdk {
        let mut node = app.node("mcp.js");
        let mut node =
            node.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Sdk { lines: BufReader::new(node.stdout.take().unwrap()).lines(), node }
    }

    /// Reads the next line. The first one has the server's instructions and tools.
    pub fn next(&mut self) -> Value {
        let line = self.lines.next().expect("the client stopped; run `npm ci` first").unwrap();
        assert!(line.len() < limits::TOOL_REPLY_BYTES);
        serde_json::from_str(&line).unwrap()
    }

    /// Calls a tool, and returns its whole result.
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        writeln!(
            self.node.stdin.as_ref().unwrap(),
            "{}",
            json!({ "name": name, "arguments": arguments })
        )
        .unwrap();
        self.next()
    }

    /// Calls a tool that must succeed, and returns its structured content.
    #[track_caller]
    pub fn ok(&mut self, name: &str, arguments: Value) -> Value {
        let mut reply = self.call(name, arguments);
        assert_ne!(reply["isError"], true, "{reply}");
        reply["structuredContent"].take()
    }
}

impl Drop for Sdk {
    fn drop(&mut self) {
        _ = self.node.wait();
    }
}
