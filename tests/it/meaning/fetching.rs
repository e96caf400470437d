//! Getting a model: from a hub on loopback, from a folder, and again after damage.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::model::Model;
use super::{embedded, near, notes, two_sessions, vectors};
use crate::mcp::client::assert_has;
use crate::support::{World, files_under};

struct Hub {
    address: String,
    /// The head of each request, in lower case.
    requests: Receiver<String>,
}

impl Hub {
    /// `answer` gives the status, the length to announce and the bytes to send.
    fn start(answer: impl Fn(&str) -> (u16, usize, Vec<u8>) + Send + 'static) -> Self {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let head = lines.collect::<Vec<_>>().join("\n");
                let (status, length, body) = answer(&head);
                let _ = sender.send(head.to_lowercase());
                let head = format!("HTTP/1.1 {status} X\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n");
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        Self { address, requests }
    }

    /// Serves one model, as `dev/tiny`.
    fn of_one_model() -> Self {
        let files = Model::of_synonyms(0).files();
        Self::start(move |head| {
            let file = files.iter().find(|(name, _)| head.starts_with(&format!("GET /dev/tiny/resolve/main/{name} ")));
            file.map_or((404, 0, Vec::new()), |(_, content)| (200, content.len(), content.clone()))
        })
    }

    /// The stderr of a run that must exit with `code`.
    #[track_caller]
    fn run(&self, world: &World, code: i32, args: &[&str]) -> String {
        let done = world.command(args).env("HF_ENDPOINT", &self.address).output().unwrap();
        let stderr = String::from_utf8(done.stderr).unwrap();
        assert_eq!(done.status.code(), Some(code), "{stderr}");
        stderr
    }
}

#[test]
fn only_embed_downloads_and_only_once() {
    let (world, hub) = (two_sessions(), Hub::of_one_model());
    hub.run(&world, 0, &["sync", "--quiet"]);
    hub.run(&world, 1, &["search", "--meaning", "basket"]);
    assert_eq!(hub.requests.try_iter().count(), 0);
    assert_has(&hub.run(&world, 0, &["embed", "--model", "dev/tiny"]), &["Downloading dev/tiny from 127.0.0.1"]);
    assert_eq!(hub.requests.try_iter().count(), 4);
    hub.run(&world, 0, &["embed"]);
    hub.run(&world, 0, &["embed", "--model", "dev/tiny"]);
    assert_eq!((hub.requests.try_iter().count(), near(&world, &["basket"]).len()), (0, 1));
}

#[test]
fn a_damaged_model_is_named_and_fetched_again_and_its_vectors_are_kept() {
    let (world, hub) = (two_sessions(), Hub::of_one_model());
    hub.run(&world, 0, &["embed", "--model", "dev/tiny"]);
    let before = vectors(&world);
    for name in ["model.safetensors", "tokenizer.json"] {
        let file = files_under(&world.data).into_iter().find(|file| file.ends_with(name)).unwrap();
        let mut bytes = fs::read(&file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(&file, bytes).unwrap();
        let advice = ["the model dev/tiny is damaged", name, "`session-memory embed` gets it again"];
        assert_has(&world.fails(1, &["search", "--meaning", "basket"]), &advice);
        assert_has(&notes(&world, &["search", "repair basket"]), &advice);
        assert_has(&hub.run(&world, 0, &["embed"]), &["Getting the model again"]);
        assert_eq!((vectors(&world), near(&world, &["basket"]).len()), (before.clone(), 1));
    }
}

#[test]
fn without_a_network_or_a_model_of_that_name_the_one_before_stays() {
    let world = embedded();
    // A hub that hangs up on everyone.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = Hub { address: format!("http://{}", listener.local_addr().unwrap()), requests: channel().1 };
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let said = silent.run(&world, 1, &["embed", "--model", "multilingual"]);
    assert_has(
        &said,
        &["paraphrase-multilingual-MiniLM-L12-v2 (479.72 MB, Apache-2.0)", "check the network", "--from"],
    );
    assert_has(&Hub::of_one_model().run(&world, 1, &["embed", "--model", "dev/other"]), &["dev/other", "404"]);
    assert_has(&silent.run(&world, 1, &["embed", "--model", "../french"]), &["unknown model", "multilingual"]);
    assert_eq!(near(&world, &["basket"]).len(), 1);
}

#[test]
fn a_broken_download_goes_on_and_bytes_that_are_not_the_pinned_ones_are_discarded() {
    let world = two_sessions();
    let hub = Hub::start(|head| if head.contains("bytes=") { (206, 5, vec![0; 5]) } else { (200, 900, vec![0; 300]) });
    assert_has(&hub.run(&world, 1, &["embed"]), &["all-MiniLM-L6-v2", "run the command again"]);
    assert_has(&hub.run(&world, 1, &["embed"]), &["model.safetensors", "does not match its checksum"]);
    assert_has(&hub.requests.try_iter().last().unwrap(), &["/resolve/1110a243", "range: bytes=300-"]);
    assert!(files_under(&world.data.join("models")).is_empty());
}

#[test]
fn a_folder_that_holds_no_usable_model_is_refused_with_the_reason() {
    let world = embedded();
    let edit = |name: &'static str, old: &'static str, new: &'static str| {
        let content = Model::of_synonyms(0).files().into_iter().find(|file| file.0 == name).unwrap().1;
        (name, String::from_utf8(content).unwrap().replace(old, new).into_bytes())
    };
    let cut_off = Model::of_synonyms(0).files()[0].1[..9000].to_vec();
    let faults = [
        (edit("config.json", "bert", "mpnet"), "its type is \"mpnet\""),
        (edit("config.json", "\"hidden_size\":32", "\"hidden_size\":64"), "does not fit config.json"),
        (edit("1_Pooling/config.json", "true", "false"), "does not pool by the mean"),
        (edit("tokenizer.json", "{", "["), "tokenizer.json"),
        (("model.safetensors", cut_off), "not of the size that it states"),
        (("model.safetensors", "version https://git-lfs".into()), "its header is not valid"),
        (Model::new(|_, _| f32::NAN).files()[0].clone(), "not a number"),
    ];
    for ((name, content), reason) in faults {
        let folder = Model::of_synonyms(0).save(&world.root.join("faulty"));
        fs::write(folder.join(name), content).unwrap();
        assert_has(&world.fails(1, &["embed", "--from", "faulty"]), &[reason, "nothing was changed"]);
    }
    assert_has(&world.fails(1, &["embed", "--from", "home"]), &["has no model.safetensors", "1_Pooling/config.json"]);
    assert_eq!(near(&world, &["basket"]).len(), 1);
}
