//! The same stories against SeaweedFS on loopback. `.ci/s3` installs it, and runs these with `WEED` set to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use super::machines::{Target, bulky, talk};
use super::{forgetting, seeded, story};
use crate::support::World;

const SECRET: &str = "loopback-only";
const ANSWER_WITHIN: Duration = Duration::from_secs(20);
const READY_WITHIN: Duration = Duration::from_secs(180);
const PORTS: [&str; 8] = [
    "s3.port",
    "filer.port",
    "master.port",
    "volume.port",
    "s3.port.grpc",
    "filer.port.grpc",
    "master.port.grpc",
    "volume.port.grpc",
];

struct Server {
    world: World,
    ports: [u16; PORTS.len()],
    process: Arc<Mutex<Option<Child>>>,
}

impl Server {
    fn start() -> Self {
        let ports =
            PORTS.map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).map(|free| free.local_addr().unwrap().port());
        let server = Self { world: World::new(), ports, process: Arc::default() };
        let person = json!({"name": "me", "actions": ["Admin"], "credentials": [{"accessKey": "test-key", "secretKey": SECRET}]});
        server.world.write("s3.json", json!({"identities": [person]}).to_string());
        server.launch();
        server
    }

    fn launch(&self) {
        let mut weed = self.world.program(std::env::var_os("WEED").expect("run these tests with .ci/s3"));
        weed.current_dir(&self.world.home).args([
            "-logdir=.",
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
        ]);
        weed.args(["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=50"]);
        weed.args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]);
        weed.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]);
        weed.args(PORTS.iter().zip(self.ports).map(|(name, port)| format!("-{name}={port}")));
        *self.process.lock().unwrap() = Some(weed.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        self.create("ready", "yes");
        until(|| TcpStream::connect(("127.0.0.1", self.ports[0])).is_ok());
    }

    /// Makes an object, and the bucket, through the filer, which asks for no signature.
    fn create(&self, name: &str, body: &str) {
        let request = format!("PUT /buckets/memory/{name} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let status = || -> std::io::Result<String> {
            let (mut filer, mut status) = (TcpStream::connect(("127.0.0.1", self.ports[1]))?, String::new());
            filer.set_read_timeout(Some(ANSWER_WITHIN))?;
            filer.write_all(request.as_bytes())?;
            BufReader::new(filer).read_line(&mut status)?;
            Ok(status)
        };
        until(|| status().is_ok_and(|status| status.contains("201")));
    }

    fn target(&self, below: &str) -> Target {
        target_at(self.ports[0], below)
    }

    /// A port that leads to the server, and kills it once this many bytes have been sent there.
    fn fatal_port(&self, bytes: i64) -> u16 {
        let (listener, left) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicI64::new(bytes)));
        let (port, s3_port, process) = (listener.local_addr().unwrap().port(), self.ports[0], self.process.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", s3_port)) else { continue };
                let (left, process) = (left.clone(), process.clone());
                relay(server.try_clone().unwrap(), client.try_clone().unwrap(), |_| ());
                relay(client, server, move |sent| {
                    if left.fetch_sub(sent, Ordering::Relaxed) < sent {
                        kill(&process);
                    }
                });
            }
        });
        port
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        kill(&self.process);
    }
}

fn until(is_ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_ready() {
        assert!(start.elapsed() < READY_WITHIN, "SeaweedFS does not answer");
        std::thread::sleep(Duration::from_millis(250));
    }
}

fn kill(process: &Mutex<Option<Child>>) {
    if let Some(mut process) = process.lock().unwrap().take() {
        process.kill().and_then(|()| process.wait()).unwrap();
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream, count: impl Fn(i64) + Send + 'static) {
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(read @ 1..) = from.read(&mut buffer)
            && to.write_all(&buffer[..read]).is_ok()
        {
            count(read as i64);
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}

fn target_at(port: u16, below: &str) -> Target {
    let endpoint = ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}"));
    let keys = [("AWS_ACCESS_KEY_ID", "test-key".to_owned()), ("AWS_SECRET_ACCESS_KEY", SECRET.to_owned())];
    Target::s3(&format!("s3://memory/{below}"), [&[endpoint][..], &keys].concat())
}

#[test]
#[ignore = "needs SeaweedFS; run .ci/s3"]
fn the_stories_hold_on_a_bucket() {
    let server = Server::start();
    story::carry_over(&server.target("story"));
    forgetting::take_over(&server.target("two words/deeper"));
    seeded::converge(&server.target("seeded"), 100);

    let mut stranger = server.target("story").stranger("stranger");
    assert!(stranger.refuses(&["push"]).contains("copy remote.key"));
    assert!(stranger.refuses(&["push", "s3://absent"]).contains("no such bucket"));
    stranger.variables.push(("AWS_SECRET_ACCESS_KEY", "mistaken".to_owned()));
    let said = stranger.refuses(&["push"]);
    assert!(said.contains("check the AWS credentials") && !said.contains("mistaken"), "{said}");
}

#[test]
#[ignore = "needs SeaweedFS; run .ci/s3"]
fn objects_past_the_first_page_of_a_listing_are_found() {
    let server = Server::start();
    let [laptop, desk] = server.target("paged").machines(["laptop", "desk"]);
    laptop.save(&talk(1, "Add coupons"));
    let prefix = laptop.push()["prefix"].as_str().unwrap().to_owned();
    // These come before every name of ours.
    (0..1100).for_each(|n| server.create(&format!("paged/{prefix}/-{n}"), ""));
    assert_eq!(laptop.push()["bytes_sent"], 0);
    desk.pull();
    assert_eq!(desk.titles(), ["Add coupons"]);
}

#[test]
#[ignore = "needs SeaweedFS; run .ci/s3"]
fn a_push_resumes_after_the_server_is_killed() {
    let server = Server::start();
    let target = server.target("killed");
    let [mut laptop, desk] = target.machines(["laptop", "desk"]);
    let log = bulky(1, 24_000_000);
    laptop.save(&log);
    laptop.variables = target_at(server.fatal_port(6_000_000), "killed").variables;
    assert!(laptop.refuses(&["push"]).contains("cannot write s3://memory/killed/"));
    assert!(server.process.lock().unwrap().is_none());

    server.launch();
    laptop.variables = target.variables.clone();
    let resumed = laptop.push()["packs"].as_u64().unwrap();
    assert_eq!(desk.pull()["packs"], resumed + 1, "the first pack was not sent again");
    desk.run(&["restore", "--all"]);
    assert!(std::fs::read_to_string(desk.home.join(log.path())).unwrap() == log.text());
}
