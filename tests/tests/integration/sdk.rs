//! The official MCP SDK's client, in a process of its own.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use kith_domain::limits;
use kith_tests::App;
use serde_json::{Value, json};

pub struct Sdk {
    node: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Sdk {
    pub fn start(app: &App, arguments: &[&str]) -> Sdk {
        let mut node = app.node("mcp.js");
        let mut node =
            node.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Sdk { lines: BufReader::new(node.stdout.take().unwrap()).lines(), node }
    }

    pub fn next(&mut self) -> Value {
        let line = self.lines.next().expect("the client stopped; run `npm ci` first").unwrap();
        assert!(line.len() < limits::TOOL_REPLY_BYTES);
        serde_json::from_str(&line).unwrap()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        writeln!(
            self.node.stdin.as_ref().unwrap(),
            "{}",
            json!({ "name": name, "arguments": arguments })
        )
        .unwrap();
        self.next()
    }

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
