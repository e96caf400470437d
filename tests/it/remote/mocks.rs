//! S3 services and metadata services that misbehave, played on loopback. Every run here has both of its endpoints
//! pointed at one, so that not even a fault can send it elsewhere.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::machines::{Machine, Target, talk};
use crate::support::files_under;

const KEY_ID: &str = "AKIAMOCKMOCKMOCK";
const SECRET: &str = "mock/secret+value";

struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `answer` gives the status and the body for a request's head. With no status, the connection is just closed.
    fn start(answer: fn(&str) -> (&'static str, String)) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = mock.requests.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let (status, body) = answer(&head);
                requests.lock().unwrap().push(head);
                if !status.is_empty() {
                    let length = body.len();
                    let _ = write!(
                        client,
                        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
                    );
                }
            }
        });
        mock
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn refusal(head: &str) -> (&'static str, String) {
    ("403 Forbidden", format!("<Error><Code>InvalidAccessKeyId</Code><Message>{head} {SECRET}</Message></Error>"))
}

fn role(head: &str) -> (&'static str, String) {
    let keys = r#"{"AccessKeyId":"ROLEKEY","SecretAccessKey":"s","Token":"t","Expiration":"2100-01-01T00:00:00Z"}"#;
    ("200 OK", if head.contains("security-credentials/role") { keys } else { "role" }.to_owned())
}

fn machine(service: &Mock, metadata: &Mock, more: &[(&'static str, &str)]) -> Machine {
    let endpoints = [("AWS_ENDPOINT_URL", &*service.url), ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &metadata.url)];
    let variables = endpoints.iter().chain(more).map(|(name, value)| (*name, (*value).to_owned())).collect();
    Target::s3("s3://bucket/memory", variables).stranger("laptop")
}

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", KEY_ID), ("AWS_SECRET_ACCESS_KEY", SECRET)];

#[test]
fn a_metadata_service_is_asked_only_on_request() {
    let (service, metadata) = (Mock::start(refusal), Mock::start(role));
    let empty = [("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", " ")];
    for variables in [&[][..], &KEYS[..1], &empty, &[("AWS_EC2_METADATA_DISABLED", "true")]] {
        assert!(machine(&service, &metadata, variables).refuses(&["push"]).contains("set AWS_ACCESS_KEY_ID"));
    }
    assert!(service.requests().is_empty() && metadata.requests().is_empty());

    machine(&service, &metadata, &[("AWS_EC2_METADATA_DISABLED", "false")]).refuses(&["push"]);
    assert!(service.requests()[0].contains("Credential=ROLEKEY/"));
}

#[test]
fn wrong_credentials_are_named_but_never_shown_or_stored() {
    let (service, metadata) = (Mock::start(refusal), Mock::start(role));
    let laptop = machine(&service, &metadata, &KEYS);
    let said = laptop.refuses(&["push"]);
    assert!(said.contains("s3://bucket/memory") && said.contains("InvalidAccessKeyId") && said.contains("credentials"));
    let stored = files_under(&laptop.data).into_iter().map(|file| std::fs::read(file).unwrap());
    for text in stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).chain([said]) {
        assert!(!text.contains(KEY_ID) && !text.contains(SECRET));
    }
    assert_eq!((service.requests().len(), metadata.requests().len()), (1, 0));
}

#[test]
fn a_failing_service_is_tried_a_few_times_and_harms_nothing() {
    let hangs_up = Mock::start(|_| ("", String::new()));
    let is_busy = Mock::start(|_| ("503 Service Unavailable", "<Error><Code>SlowDown</Code></Error>".to_owned()));
    for service in [hangs_up, is_busy] {
        let laptop = machine(&service, &service, &KEYS);
        laptop.save(&talk(1, "Add coupons"));
        let said = laptop.refuses(&["push"]);
        assert!(said.contains("s3://bucket/memory") && said.contains(&service.url), "{said}");
        assert_eq!((service.requests().len(), laptop.titles().len()), (4, 1));
        assert!(!laptop.data.join("remote.key").exists());
    }
}

#[test]
fn a_malformed_variable_is_named() {
    let service = Mock::start(refusal);
    let with_password = service.url.replace("//", "//me:hunter2@");
    for (name, value) in [
        ("AWS_SESSION_TOKEN", "hunter2\nmore"),
        ("AWS_REGION", "eu west"),
        ("AWS_ENDPOINT_URL", &service.url["http://".len()..]),
        ("AWS_ENDPOINT_URL", &with_password),
    ] {
        let said = machine(&service, &service, &[KEYS[0], KEYS[1], (name, value)]).refuses(&["push"]);
        assert!(said.contains(&format!("{name} must be")) && !said.contains("hunter2"), "{said}");
    }
    assert!(service.requests().is_empty());
}
