//! Tells secrets from the identifiers, code and placeholders that appear in the same positions.

/// Suffixes of names whose value is a password, however weak it looks.
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "_pass", "pwd"];

/// Suffixes of names that describe a secret but do not hold it, such as `token_url`.
const DESCRIPTIONS: &[&str] = &["id", "_url", "_file", "_path", "_name", "_type", "_at", "_hash"];

/// Words that mark a quoted text as a label or a message about a password.
const MESSAGE_WORDS: &[&str] = &[
    "password",
    "passwords",
    "passphrase",
    "enter",
    "must",
    "should",
    "required",
    "invalid",
    "incorrect",
    "wrong",
    "characters",
    "cannot",
    "missing",
    "empty",
    "not",
];

/// The shortest random-looking value that counts as a secret: after `=` or `:`, and after only a space or "is".
const SHORTEST_ASSIGNED: usize = 12;
const SHORTEST_MENTIONED: usize = 20;

/// Whether digits and letters, or capitals and small letters, alternate more than they do in names.
pub fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = value.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let changes = pairs.filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    changes >= 3 && changes * if has_digit(value) { 6 } else { 3 } > value.len()
}

/// Whether a value with a known token prefix is a token and not an identifier. Given the prefix, this is more lenient
/// than `looks_random`.
pub fn is_token(value: &str) -> bool {
    const BODY: usize = 20;
    let body = &value.as_bytes()[value.len().saturating_sub(BODY)..];
    let has_several = |class: fn(&u8) -> bool| body.iter().filter(|byte| class(byte)).count() >= 4;
    let mut unbroken = value.split(|c: char| !c.is_ascii_alphanumeric());
    looks_random(value)
        || (has_several(u8::is_ascii_uppercase) && has_several(u8::is_ascii_lowercase))
        || unbroken.any(|run| run.len() >= BODY && has_digit(run))
}

fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix(['$', '%', '+']).is_some_and(|name| !looks_random(name));
    is_variable
        || value.starts_with(['<', '{', '[', '=', '('])
        || ["${", "$(", "**", ".."].iter().any(|start| value.starts_with(start))
        || ["redacted", "xxxx", "your", "example"].iter().any(|word| lower.contains(word))
}

/// Whether `value` is a secret, judging by the name it is given. `lead` is the text from the rule's trigger (the end of
/// that name) up to the value.
pub fn is_named_secret(lead: &str, value: &str) -> bool {
    let name = lead.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().unwrap_or_default();
    let ends_in = |ends: &[&str]| ends.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let quoted = lead.ends_with(['"', '\'', '`']);
    let in_environment = lead.len() == name.len() + 1 && lead.ends_with('=') && name == name.to_ascii_uppercase();
    let is_code = !quoted && !in_environment && (value.contains(['(', '[']) || is_field_access(value));
    if is_placeholder(value) || is_code || ends_in(DESCRIPTIONS) || is_location(value) {
        return false;
    }
    let is_password = ends_in(PASSWORDS) && !value.eq_ignore_ascii_case(name);
    // In a script without spaces, the sentence may go on right after the value. That text is not part of it.
    let value = if lead.is_ascii() { value } else { value.split(|c: char| !c.is_ascii()).next().unwrap_or(value) };
    if !lead.contains([':', '=', '>', '：', '＝']) {
        let could_be = is_password || (value.len() >= SHORTEST_MENTIONED && has_digit(value));
        return could_be && value.is_ascii() && looks_random(value);
    }
    let is_literal = quoted || in_environment || has_digit(value);
    if is_password {
        return is_literal || looks_random(value);
    }
    is_literal && value.len() >= SHORTEST_ASSIGNED && looks_random(value)
}

/// Whether a quoted value with spaces is a passphrase. It could also be a label, a message, or the code between two
/// string literals.
pub fn is_passphrase(lead: &str, value: &str) -> bool {
    let name = lead.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next().unwrap_or_default();
    PASSWORDS.iter().any(|end| name.to_ascii_lowercase().ends_with(end)) && is_secret_phrase(value)
}

fn is_secret_phrase(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    value.contains(' ')
        && value.starts_with(char::is_alphanumeric)
        && !value.ends_with([' ', ':', '?', '(', '='])
        && !is_placeholder(value)
        && !words.any(|word| MESSAGE_WORDS.contains(&word))
}

/// Whether `value` is a password. `lead` is the text from a non-English word for "password" up to the value.
pub fn is_foreign_password(lead: &str, value: &str) -> bool {
    if value.contains(' ') {
        let word = lead.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        return is_secret_phrase(value) && !value.to_lowercase().contains(&word);
    }
    let is_code = value.contains(['(', '[']) || is_field_access(value) || is_location(value);
    !is_placeholder(value) && !is_code && (lead.ends_with(['"', '\'']) || has_digit(value) || looks_random(value))
}

/// Whether `value` is code such as `config.oauth2Token`.
fn is_field_access(value: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && part.bytes().filter(u8::is_ascii_digit).count() <= 2
    };
    value.contains('.') && value.split('.').all(is_name)
}

/// Whether `value` is a URL or a path. Base64 can start with a slash too, so a random-looking value is not a path.
fn is_location(value: &str) -> bool {
    value.contains("://") || (["/", "~/", "./"].iter().any(|start| value.starts_with(start)) && !looks_random(value))
}
