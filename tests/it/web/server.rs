//! A running `serve`, and a client that sends exactly the headers it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::World;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    /// Such as `127.0.0.1:7347`.
    pub host: String,
    pub token: String,
    process: Child,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Server {
    /// On the world's logs as they are now.
    pub fn synced(world: &World) -> Self {
        world.run(&["sync"]);
        Self::start(world.command(&["serve", "--port", "0", "--no-sync"]))
    }

    pub fn start(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { host: host.to_owned(), token: token.to_owned(), process }
    }

    /// `line` is a method and a path. `headers` replace the usual `Host` and `Authorization`, or if empty remove them.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let bearer = format!("Bearer {}", self.token);
        let usual = [("Host", self.host.as_str()), ("Authorization", &bearer)];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let headers = usual.chain(headers).filter(|(_, value)| !value.is_empty());
        let headers: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request =
            format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head: head.to_lowercase(), body: body.into() }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET /api/v1{path}"), &[], "").json(200)
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send(&format!("POST /api/v1{path}"), &[], &body.to_string())
    }

    #[track_caller]
    pub fn wait_for(&self, path: &str, holds: impl Fn(&Value) -> bool) {
        wait_until(|| holds(&self.get(path)));
    }

    /// Each route's method and path, and its description.
    pub fn routes(&self) -> Vec<(String, Value)> {
        let mut routes = Vec::new();
        for (path, methods) in self.get("/openapi.json")["paths"].as_object().unwrap() {
            for (method, operation) in methods.as_object().unwrap() {
                routes.push((format!("{} {path}", method.to_uppercase()), operation.clone()));
            }
        }
        routes
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Reply {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn error(&self, status: u16) -> String {
        self.json(status)["error"].as_str().unwrap().to_owned()
    }
}

#[track_caller]
pub fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
