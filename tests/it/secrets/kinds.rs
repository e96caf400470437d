//! Generates secrets in the shapes that their issuers give them. No credential's likeness is in the source.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use fastrand::Rng;

/// `{N…}` stands for N random characters: `a` letters and digits, `u` those with `-` and `_`, `b` those with `+` and
/// `/`, `h` hexadecimal digits, `A` capitals and digits, `d` digits, `p` what a password manager makes.
///
/// These give themselves away, so they are hidden under names that say nothing.
const MARKED: &[(&str, &str)] = &[
    ("GitHub token", "ghp_{36a}"),
    ("GitHub fine-grained token", "github_pat_{22a}_{59a}"),
    ("GitLab token", "glpat-{20u}"),
    ("Anthropic key", "sk-ant-api03-{93u}AA"),
    ("OpenAI key", "sk-proj-{120u}"),
    ("OpenRouter key", "sk-or-v1-{64h}"),
    ("Groq key", "gsk_{52a}"),
    ("Hugging Face token", "hf_{34a}"),
    ("AWS key id", "AKIA{16A}"),
    ("Google API key", "AIza{35u}"),
    ("Google OAuth token", "ya29.{120u}"),
    ("Google client secret", "GOCSPX-{28u}"),
    ("Stripe key", "sk_live_{24a}"),
    ("Stripe webhook secret", "whsec_{32a}"),
    ("Slack token", "xoxb-{12d}-{13d}-{24a}"),
    ("Slack webhook", "https://hooks.slack.com/services/T0/B0/{24a}"),
    ("Discord webhook", "https://discord.com/api/webhooks/12/{68u}"),
    ("Telegram bot token", "123456789:AA{33u}"),
    ("npm token", "npm_{36a}"),
    ("PyPI token", "pypi-{150u}"),
    ("Docker Hub token", "dckr_pat_{27u}"),
    ("SendGrid key", "SG.{22u}.{43u}"),
    ("DigitalOcean token", "dop_v1_{64h}"),
    ("Shopify token", "shpat_{32h}"),
    ("Linear key", "lin_api_{40a}"),
    ("Databricks token", "dapi{32h}"),
    ("Grafana token", "glsa_{32a}_{8h}"),
    ("Vault token", "hvs.{90u}"),
    ("age key", "AGE-SECRET-KEY-1{58A}"),
    ("JSON Web Token", "eyJ{33u}.eyJ{80u}.{43u}"),
    ("private key", "-----BEGIN PRIVATE KEY-----\n{64b}\n{64b}\n{23b}=\n-----END PRIVATE KEY-----"),
    ("database URL", "postgres://app:{16a}@db.example.com/shop"),
    ("bearer token", "Bearer {40u}"),
];

/// These are known only by the name before them.
const NAMED: &[(&str, &str)] = &[
    ("aws_secret_access_key", "{40b}"),
    ("aws_session_token", "{600b}="),
    ("storage_account_key", "{86b}=="),
    ("twilio_auth_token", "{32h}"),
    ("heroku_api_key", "{8h}-{4h}-{4h}-{4h}-{12h}"),
    ("client_secret", "{32a}"),
    ("db_password", "{16p}"),
];

pub const CONTEXTS: [&str; 5] = ["prose", "JSON", "environment", "URL", "diff"];

pub struct Secret {
    pub kind: &'static str,
    pub context: &'static str,
    /// The secret in its context.
    pub text: String,
    random_parts: Vec<String>,
}

/// Finds any 10 random characters in a row of these secrets, in any letter case.
pub fn finder(secrets: &[&Secret]) -> AhoCorasick {
    let parts = secrets.iter().flat_map(|secret| &secret.random_parts);
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    builder.build(parts.flat_map(|part| part.as_bytes().windows(10))).unwrap()
}

/// One of each kind in each context.
pub fn generate(random: &mut Rng) -> Vec<Secret> {
    let marked = MARKED.iter().map(|(kind, shape)| (*kind, "setting", *shape));
    let mut secrets = Vec::new();
    for (kind, name, shape) in marked.chain(NAMED.iter().map(|(name, shape)| (*name, *name, *shape))) {
        for context in CONTEXTS {
            let (value, mut random_parts) = fill(random, shape);
            if context == "URL" {
                random_parts.extend(random_parts.clone().iter().map(|part| in_url(part)));
            }
            secrets.push(Secret { kind, context, text: place(context, name, &value), random_parts });
        }
    }
    secrets
}

fn fill(random: &mut Rng, shape: &str) -> (String, Vec<String>) {
    let (mut value, mut parts) = (String::new(), Vec::new());
    for (n, piece) in shape.split(['{', '}']).enumerate() {
        if n % 2 == 0 {
            value.push_str(piece);
            continue;
        }
        let (length, alphabet) = piece.split_at(piece.len() - 1);
        let alphanumeric = || ('a'..='z').chain('A'..='Z').chain('0'..='9');
        let alphabet: Vec<char> = match alphabet {
            "a" => alphanumeric().collect(),
            "u" => alphanumeric().chain("-_".chars()).collect(),
            "b" => alphanumeric().chain("+/".chars()).collect(),
            "p" => alphanumeric().chain("!@#$%^&*".chars()).collect(),
            "h" => ('0'..='9').chain('a'..='f').collect(),
            "A" => ('0'..='9').chain('A'..='Z').collect(),
            _ => ('0'..='9').collect(),
        };
        parts.push((0..length.parse().unwrap()).map(|_| random.choice(&alphabet).unwrap()).collect::<String>());
        value.push_str(&parts[parts.len() - 1]);
    }
    (value, parts)
}

fn place(context: &str, name: &str, value: &str) -> String {
    match context {
        "prose" => format!("The {} is {value} so try again.", name.replace('_', " ")),
        "JSON" => serde_json::json!({"region": "north", name: value, "retries": 3}).to_string(),
        "environment" => format!("LANG=C\n{}={value}\nTERM=dumb", name.to_uppercase()),
        "URL" => format!("https://example.com/v1/items?page=2&{name}={}&sort=up", in_url(value)),
        _ => format!("@@ -1 +1 @@\n-{name} = \"\"\n+{name} = \"{}\"\n retries = 3", value.replace('\n', "\n+")),
    }
}

/// Encodes only what would end a value in a query.
fn in_url(value: &str) -> String {
    let encode = |c: char| if " \n&#%+".contains(c) { format!("%{:02X}", c as u8) } else { c.to_string() };
    value.chars().map(encode).collect()
}
