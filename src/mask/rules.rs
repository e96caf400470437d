//! What counts as a secret. Raise `derive::VERSION` with any change, so that it reaches old sessions.

pub struct Rule {
    /// Text, in any letter case, at which the pattern is tried.
    pub triggers: &'static [&'static str],
    /// Whether the trigger counts only at the start of a word.
    pub starts_word: bool,
    /// Matched from the trigger on. Its first group is the secret; without one, the whole match is.
    pub pattern: &'static str,
    /// Given the text from the trigger up to the secret, and the secret.
    pub confirm: fn(&str, &str) -> bool,
    #[cfg_attr(not(test), expect(dead_code))]
    pub masks: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    pub spares: &'static [&'static str],
}

/// A token that its prefix gives away.
const fn token(triggers: &'static [&'static str], pattern: &'static str, masks: &'static [&'static str]) -> Rule {
    Rule { triggers, starts_word: true, pattern, confirm: |_, value| looks_random(value), masks, spares: &[] }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    token(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh._[A-Za-z0-9]{20,}", &["ghp_§36"]),
    token(&["github_pat_"], r"github_pat_\w{30,}", &["github_pat_§82"]),
    token(&["glpat-", "glrt-", "gldt-"], r"gl[a-z]+-[\w-]{20,}", &["glpat-§20"]),
    Rule {
        spares: &["task-runner-for-the-nightly-build-2", "sk-learn-compatible-estimator-wrapper"],
        ..token(&["sk-"], r"sk-[\w-]{20,}", &["sk-ant-api03-§60", "sk-proj-§48"])
    },
    token(&["sk_live_", "sk_test_", "rk_live_", "whsec_"], r"(?:.k_...._|whsec_)[A-Za-z0-9]{16,}", &["sk_live_§24"]),
    Rule { confirm: |_, _| true, spares: &["ASIAN markets"], ..token(&["AKIA", "ASIA"], r"A[KS]IA[A-Z0-9]{16}\b", &["AKIA§16"]) },
    token(&["AIza"], r"AIza[\w-]{35}", &["AIza§35"]),
    token(&["ya29.", "GOCSPX-"], r"(?:ya29\.|GOCSPX-)[\w-]{20,}", &["ya29.§60", "GOCSPX-§28"]),
    token(&["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[\w-]{10,}", &["xoxb-§40"]),
    token(&["hooks.slack.com/"], r"hooks\.slack\.com/\w+/([\w/]{20,})", &["https://hooks.slack.com/services/T0/B0/§24"]),
    token(&["/api/webhooks/"], r"/api/webhooks/[0-9]+/([\w-]{40,})", &["discord.com /api/webhooks/12/§68"]),
    token(&["npm_"], r"npm_[A-Za-z0-9]{36}", &["npm_§36"]),
    token(&["pypi-"], r"pypi-[\w-]{50,}", &["pypi-§80"]),
    token(&["hf_"], r"hf_[A-Za-z0-9]{30,}", &["hf_§34"]),
    token(&["SG."], r"SG\.[\w-]{20,}\.[\w-]{20,}", &["SG.aaaaaaaaaaaaaaaaaaaaaa.§43"]),
    token(&["dop_v1_", "doo_v1_"], r"do._v1_[A-Fa-f0-9]{64}", &["dop_v1_§64"]),
    token(&["shpat_", "shpss_", "lin_api_", "gsk_", "xai-", "pplx-", "r8_", "sbp_", "ntn_", "dckr_pat_", "hvs.", "ATATT"],
        r"(?:[a-z8_]+?[_.-]|ATATT)[\w=-]{26,}", &["shpat_§32", "lin_api_§40", "gsk_§52", "dckr_pat_§27", "hvs.§90"]),
    token(&["AGE-SECRET-KEY-"], r"AGE-SECRET-KEY-1[A-Z0-9]{58}", &["AGE-SECRET-KEY-1§58"]),
    token(&["eyJ"], r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,}", &["eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.§43"]),
    Rule {
        triggers: &["PRIVATE KEY"],
        starts_word: true,
        // Up to the closing line, or as far as the text looks like a key where that was cut off.
        pattern: r#"PRIVATE KEY(?: BLOCK)?-----((?:(?:[\s"',+]|\\[nr])*(?:[0-9]+(?:\t|\xE2\x86\x92)|-)?(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/]*=+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*))+(?:(?:\s|\\[nr])+[A-Za-z0-9+/]+(?:\s|\\[nr])+-----END)?)"#,
        confirm: |_, _| true,
        masks: &["-----BEGIN PRIVATE KEY-----\n§64\nAB==\n-----END PRIVATE KEY-----", r"-----BEGIN RSA PRIVATE KEY-----\n§64\n"],
        spares: &["-----END PRIVATE KEY-----\nThen restart."],
    },
    Rule {
        triggers: &["://"],
        starts_word: false,
        pattern: r#"://[^\s:/@"']{0,128}:([^\s/"']{3,256})@[\w\[]"#,
        confirm: |_, value| !is_placeholder(value),
        masks: &["postgres://app:§14@db.example.com/shop", "redis://:§20@cache:6379"],
        spares: &["https://example.com:8080/a@b", "postgres://app:${PASSWORD}@db/shop", "ssh://git@example.com:22/x"],
    },
    Rule {
        triggers: &["bearer ", "basic "],
        starts_word: true,
        pattern: r"(?i:bearer|basic) +([\w.~+/-]{16,}=*)",
        confirm: |_, value| looks_random(value),
        masks: &["Authorization: Bearer §40", "authorization: basic §24=="],
        spares: &["Authorization: Bearer $TOKEN", "basic internationalization"],
    },
    Rule {
        triggers: &["password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "credential", "apikey", "accesskey",
            "accountkey", "privatekey", "_key", "-key", "_auth", "authorization"],
        starts_word: false,
        pattern: r#"[\w-]{4,40}(?:\\?["'])?[ \t]*(?::=|=>|[:=])[ \t]*(?:(?i:token) )?(?:\\?["'`])?([^\s"'`\\,;&]{6,512})"#,
        confirm: is_assigned_secret,
        masks: &["DB_PASSWORD=§12", r#"{"api_key": "§32"}"#, "client_secret: §24", "?access_token=§30&x=1", "X-Api-Key: §32"],
        spares: &["password: string", "token = get_token()", "max_tokens: 200000", "API_KEY=$OTHER_KEY", "cache_key = self.name",
            "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}", "token_type = \"refresh_token\"", "sort_key: created_at"],
    },
];

/// Whether digits and letters, or capitals and small letters, alternate more than they do in names.
fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = value.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let changes = pairs.filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    changes >= 3 && changes * if has_digit { 6 } else { 3 } > value.len()
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '[', '*', '.', '=', '('])
        || ["redacted", "xxxx", "your", "example"].iter().any(|word| lower.contains(word))
}

/// `lead` is the end of a name, the sign after it and any opening quote.
fn is_assigned_secret(lead: &str, value: &str) -> bool {
    let name = lead.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().unwrap_or_default();
    let lower = name.to_ascii_lowercase();
    let names_a_password = ["password", "passwd", "passphrase", "_pass", "_pwd"].iter().any(|end| lower.ends_with(end));
    let quoted = lead.ends_with(['"', '\'', '`']);
    let in_environment = lead.len() == name.len() + 1 && lead.ends_with('=') && name == name.to_ascii_uppercase();
    let is_code = !quoted && !in_environment && value.contains(['(', '[', '<']);
    let describes = ["_id", "id", "_url", "_file", "_path", "_name", "_type", "_at", "_hash"]
        .iter()
        .any(|end| lower.ends_with(end));
    if is_placeholder(value) || is_code || describes || value.contains("://") {
        return false;
    }
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    (names_a_password && (quoted || in_environment || has_digit))
        || (value.len() >= 12 && looks_random(value) && (has_digit || quoted || in_environment))
}
