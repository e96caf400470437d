//! The models on the Hugging Face hub that have a short name here. Each is pinned to a revision and its checksums.

use crate::base::error::{Result, ensure};
use crate::store::model::FILES;

pub const DEFAULT: &str = "english";

pub struct Pinned {
    short_name: &'static str,
    repository: &'static str,
    pub revision: &'static str,
    pub licence: &'static str,
    /// The size and the BLAKE3 hash of each of `FILES`.
    pub files: [(u64, &'static str); FILES.len()],
}

const MEAN_POOLING: (u64, &str) = (190, "0d9e82f4655c407da9ffaef0fe5b236ae493ff8fbdc2b25a024df4aae86a7fe6");

static PINNED: [Pinned; 2] = [
    Pinned {
        short_name: DEFAULT,
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        licence: "Apache-2.0",
        files: [
            (90_868_376, "8087e9bf97c265f8435ed268733ecf3791825ad24850fd5d84d89e32ee3a589a"),
            (466_247, "82483bb4f0bdb81779f295ecc5a93285d2156834e994a2169f9800e4c8f250c1"),
            (612, "02ba870d29dc00b373fe71bd273baca30586d6577def4130456e756c7b286890"),
            MEAN_POOLING,
        ],
    },
    Pinned {
        short_name: "multilingual",
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        licence: "Apache-2.0",
        files: [
            (470_641_600, "5a37b8eae6a1199539544c5b5ff0ccebe832e9215987486777fa4fc52995576b"),
            (9_081_518, "fbe61980d218854e1bd62160382749d786ee9ba7bb59659ff2db1a79cd934ca7"),
            (645, "fa4eab1af4546ec1f9d22d895e34a147a32074fa167b95ccb59d7f47a4e7c687"),
            MEAN_POOLING,
        ],
    },
];

/// The `OWNER/NAME` that a person means.
pub fn repository(name: &str) -> Result<String> {
    if let Some(pinned) = PINNED.iter().find(|pinned| pinned.short_name.eq_ignore_ascii_case(name)) {
        return Ok(pinned.repository.to_owned());
    }
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c))
    };
    ensure!(
        name.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)),
        invalid: "model",
        "unknown model {name:?}; give english, multilingual or OWNER/NAME on the hub, or a folder with --from"
    );
    Ok(name.to_owned())
}

pub fn pinned(repository: &str) -> Option<&'static Pinned> {
    PINNED.iter().find(|pinned| pinned.repository == repository)
}
