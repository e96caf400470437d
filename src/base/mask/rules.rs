//! What counts as a secret. Raise `store::archive::rules::VERSION` with any change, so that old sessions are masked
//! again.

use super::judge::{is_foreign_password, is_named_secret, is_passphrase, is_placeholder, is_token, looks_random};

pub struct Rule {
    /// The pattern is tried only where one of these occurs, in any ASCII letter case.
    pub triggers: &'static [&'static str],
    /// Whether the trigger counts only at the start of a word.
    pub starts_word: bool,
    /// Matched from the start of the trigger. The last group that matched is the secret; without a group, the whole
    /// match is.
    pub pattern: &'static str,
    /// Decides whether a match is a secret, given the text from the trigger up to the value, and the value.
    pub confirm: fn(&str, &str) -> bool,
    #[cfg_attr(not(test), expect(dead_code))]
    pub masks: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    pub spares: &'static [&'static str],
}

/// A rule for tokens with a well-known prefix.
const fn token(triggers: &'static [&'static str], pattern: &'static str, masks: &'static [&'static str]) -> Rule {
    Rule { triggers, starts_word: true, pattern, confirm: |_, value| is_token(value), masks, spares: &[] }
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
    Rule {
        confirm: |_, _| true,
        spares: &["ASIAN markets"],
        // An AWS secret key has no prefix of its own, but often follows its key id.
        ..token(&["AKIA", "ASIA"], r"A[KS]IA[A-Z0-9]{16}\b(?:[\s,:]{1,4}[A-Za-z0-9+/]{40})?", &["AKIA§16", "AKIABBBBBBBBBBBBBBBB,§40"])
    },
    token(&["AIza"], r"AIza[\w-]{35}", &["AIza§35"]),
    token(&["ya29.", "GOCSPX-"], r"(?:ya29\.|GOCSPX-)[\w-]{20,}", &["ya29.§60", "GOCSPX-§28"]),
    token(&["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[\w-]{10,}", &["xoxb-§40"]),
    token(&["hooks.slack.com/"], r"hooks\.slack\.com/\w+/([\w/]{20,})", &["https://hooks.slack.com/services/T0/B0/§24"]),
    token(&["api/webhooks/"], r"api/webhooks/[0-9]+/([\w-]{40,})", &["https://discord.com/api/webhooks/12/§68"]),
    token(&["npm_"], r"npm_[A-Za-z0-9]{36}", &["npm_§36"]),
    token(&["pypi-"], r"pypi-[\w-]{50,}", &["pypi-§80"]),
    token(&["hf_"], r"hf_[A-Za-z0-9]{30,}", &["hf_§34"]),
    token(&["SG."], r"SG\.[\w-]{20,}\.[\w-]{20,}", &["SG.aaaaaaaaaaaaaaaaaaaaaa.§43"]),
    token(&["dop_v1_", "doo_v1_"], r"do._v1_[A-Fa-f0-9]{64}", &["dop_v1_§64"]),
    token(&["shpat_", "shpss_", "lin_api_", "gsk_", "xai-", "pplx-", "r8_", "sbp_", "ntn_", "dckr_pat_", "hvs.", "ATATT",
        "glsa_", "glc_", "sntrys_", "sntryu_", "nfp_", "pul-", "tskey-", "figd_", "rubygems_", "pscale_", "sb_secret_", "tvly-", "nvapi-",
        "pcsk_", "lsv2_", "sq0atp-", "sq0csp-", "PMAK-", "NRAK-", "xkeysib-"],
        r"(?:[a-z0-9_]+?[_.-]|ATATT|[A-Z]{4}-)[\w=-]{22,}", &["shpat_§32", "lin_api_§40", "gsk_§52", "dckr_pat_§27", "hvs.§90"]),
    token(&["dapi"], r"dapi[A-Fa-f0-9]{32}", &["dapi§32"]),
    token(&["dp.pt.", "dp.st."], r"dp\..t\.[\w.-]{40,}", &["dp.pt.§43"]),
    Rule { starts_word: false, ..token(&[":AA"], r":(AA[\w-]{33})(?:[^\w-]|$)", &["bot123456789:AA§33"]) },
    token(&["AGE-SECRET-KEY-"], r"AGE-SECRET-KEY-1[A-Z0-9]{58}", &["AGE-SECRET-KEY-1§58"]),
    token(&["eyJ"], r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,}", &["eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.§43"]),
    Rule {
        triggers: &["PRIVATE KEY"],
        starts_word: true,
        // Matches up to the END line or, if that was cut off, for as long as the text looks like a key.
        pattern: r#"PRIVATE KEY(?: BLOCK)?-----((?:(?:[\s"',+]|\\[nr])*(?:[0-9]+(?:\t|\xE2\x86\x92)|-)?(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/]*=+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*))+(?:(?:\s|\\[nr])+[A-Za-z0-9+/]+(?:\s|\\[nr])+-----END)?)"#,
        confirm: |_, _| true,
        masks: &["-----BEGIN PRIVATE KEY-----\n§64\nAB==\n-----END PRIVATE KEY-----", r"-----BEGIN RSA PRIVATE KEY-----\n§64\n"],
        spares: &["-----END PRIVATE KEY-----\nThen restart."],
    },
    token(&["PRIVATE%20KEY"], r"PRIVATE%20KEY-----([A-Za-z0-9%+/=]{40,})", &["-----BEGIN%20PRIVATE%20KEY-----%0A§64"]),
    Rule {
        triggers: &["://"],
        starts_word: false,
        pattern: r#"://(?:[^\s:/@"']{0,128}:([^\s/"']{3,256})|([\w-]{20,256}):?)@[\w\[]"#,
        confirm: |lead, value| if lead == "://" { looks_random(value) } else { !is_placeholder(value) },
        masks: &["postgres://app:§14@db.example.com/shop", "redis://:§20@cache:6379", "https://§32@git.example.com/a.git"],
        spares: &["https://example.com:8080/a@b", "postgres://app:${PASSWORD}@db/shop", "ssh://git@example.com:22/x"],
    },
    Rule {
        triggers: &["?key=", "&key=", "sig=", "signature="],
        starts_word: false,
        pattern: r"[?&]?[A-Za-z]+=([\w%+/-]{30,}=*)",
        confirm: |_, value| looks_random(value),
        masks: &["https://example.com/f?sv=2&sig=§44", "&X-Amz-Signature=§64", "/maps?key=§32&q=1"],
        spares: &["?key=the-name-of-a-rather-long-setting"],
    },
    Rule {
        triggers: &["bearer", "basic "],
        starts_word: true,
        pattern: r"(?i:bearer|basic)(?: +|%20)([\w.~+/|-]{16,}=*)",
        confirm: |_, value| looks_random(value),
        masks: &["Authorization: Bearer §40", "authorization: basic §24=="],
        spares: &["Authorization: Bearer $TOKEN", "basic internationalization"],
    },
    Rule {
        triggers: &["cookie:"],
        starts_word: true,
        pattern: r#"(?i:cookie): *((?:[\w.-]+=[^\s"'\\;]*; *){0,20}[\w.-]+=[\w%+/=.:-]{20,})"#,
        confirm: |_, value| value.rsplit(' ').next().is_some_and(|last| looks_random(last.split_once('=').unwrap_or_default().1)),
        masks: &["Cookie: theme=dark; sid=§32", "Set-Cookie: session=§40; HttpOnly"],
        spares: &["Cookie: theme=dark"],
    },
    Rule {
        triggers: &["-u ", "--user ", "mysql"],
        starts_word: true,
        pattern: r#"(?:(?:-u|--user) +["']?[\w.@-]+:|mysql\w* [^\n]{0,120}?[ ]-p["']?)([^\s"'\\]{8,128})"#,
        confirm: |_, value| !is_placeholder(value) && looks_random(value),
        masks: &["curl -u dev:§16 example.com", "mysql -h db -p§12 shop"],
        spares: &["docker run -u 1000:1000", "git push -u origin:feature/login", "mysql -h db -p shop"],
    },
    Rule {
        triggers: &["password", "passwd", "passphrase", "_pass"],
        starts_word: false,
        // A quoted value with spaces. The next rule takes those without.
        pattern: concat!(
            r#"[\w-]{3,40}(?:\\?["']\]?)?(?:[ \t]*(?::=|=>|[:=]|\xEF\xBC\x9A)[ \t]*| (?:is:? )?)"#,
            r#"(?:\\?"([^"\\\n]{6,200})\\?"|'([^'\n]{6,200})')"#,
        ),
        confirm: is_passphrase,
        masks: &[r#"BACKUP_PASSPHRASE="amber otter §8 climbs""#, r#"{\"password\": \"two §8\"}"#, "--passphrase 'a b §8'", "password: 'x §8 y'"],
        spares: &[r#""password": "Enter your password""#, r#"password_hint = "first pet's name""#, r#"input("Password: ") + sep + input("Again: ")"#,
            r#"password: "must be at least 8 characters""#, r#"print("password=" + pw + "x")"#, r#"PASSWORD="$(cat secret file)""#],
    },
    Rule {
        // "Password" in other languages. Only ASCII letters are matched in any case, so other scripts are listed twice.
        triggers: &["密码", "密碼", "口令", "パスワード", "비밀번호", "암호", "пароль", "Пароль", "ПАРОЛЬ", "contraseña", "contrasena", "senha",
            "palavra-passe", "mot de passe", "passwort", "kennwort", "wachtwoord", "hasło", "heslo", "lösenord", "salasana", "adgangskode",
            "passord", "jelszó", "şifre", "Şifre", "parola", "mật khẩu", "kata sandi", "รหัสผ่าน", "पासवर्ड", "পাসওয়ার্ড",
            "كلمة المرور", "كلمة السر", "رمز عبور", "סיסמה", "κωδικός", "Κωδικός"],
        starts_word: false,
        // The word for "password", then `:`, `=` or that language's "is", then an ASCII value.
        pattern: concat!(
            r#"(?:[A-Za-z\x80-\xFF-]+ ){0,2}?[A-Za-z\x80-\xFF-]+?(?:\\?["'])?"#,
            r#"(?:[ \t]*(?:[:=]|(?u:：|＝|是|为|為|は|는|은|—))[ \t]*| (?u:es|é|est|ist|lautet|is|è|to|là|adalah|это):? )"#,
            r#"(?:\\?"([ !#-\[\]-~]{6,128})\\?"|'([ -&(-~]{6,128})'|(?:`|(?u:「|“))?([!#-&(-\[\]-_a-~]{6,128}))"#,
        ),
        confirm: is_foreign_password,
        masks: &["数据库密码：§12，请连接", "密码是§12", "パスワードは「§12」です", "비밀번호: §12", "Пароль: §12", "la contraseña es §12",
            "mot de passe : §12", r#"{"senha": "§12"}"#, "Das Passwort lautet §12", "كلمة المرور: §12", "Mật khẩu là §12"],
        spares: &["密码：string", "Passwort: erforderlich", "la contraseña es incorrecta", "密码：${PASSWORD}", "senha: user.senha2",
            r#""senha": "Digite sua senha""#, "密码是bcrypt加密的"],
    },
    Rule {
        triggers: &["password", "passwd", "passphrase", "_pass", "pwd", "secret", "token", "credential", "apikey", "api key",
            "accesskey", "access key", "accountkey", "account key", "privatekey", "_key", "-key", "_auth", "auth\"", "authorization"],
        starts_word: false,
        pattern: concat!(
            // In an environment variable or a sentence, a password runs to the end of the word, punctuation included.
            r#"(?:_?PASSWORD=|_?PASSWD=|_PASS=|[Pp]assword is )([^\s"'`\\]{6,128})|"#,
            // The rest of the name, then a separator: an assignment, a manifest's `value:` line, a space or " is ".
            r#"(?:(?i:(?:api|access|account|secret) key)|[\w-]{3,40})(?:\\?["']\]?)?"#,
            r#"(?:[ \t]*(?:: *&?(?i:str|string) *=|:=|=>|[:=>]|(?u:：|＝|是|为|は))[ \t]*|,?\s[\s+-]{0,40}"?value"?: *| (?:is:? )?)(?i:token )?"#,
            r#"(?:\\?["'`]([^\s"'`\\]{6,})|([^\s"'`\\,;&<]{6,}))"#,
        ),
        confirm: is_named_secret,
        masks: &["DB_PASSWORD=§12", r#"{"api_key": "§32"}"#, "client_secret: §24", "?access_token=§30&x=1", "X-Api-Key: §32",
            "DB_PASSWORD=a;b&§8", r#"{\"password\": \"a,§8\"}"#, "Uid=sa;Pwd=§12;", "<password>§12</password>",
            "the password is §12", "my API key is `§32`", "--token §32", "env['API_KEY'] = '§32'", "api_key: str = '§32'",
            "name: DB_PASSWORD\n  value: §12", r#"{"auth": "§32"}"#, "AWS_SESSION_TOKEN=§900", "password：§12", "API_KEY ＝ §32", "token是§32"],
        spares: &["password: string", "token = get_token()", "max_tokens: 200000", "API_KEY=$OTHER_KEY", "cache_key = self.name",
            "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}", "token_type = \"refresh_token\"", "sort_key: created_at",
            "PWD=/home/dev/app2", "the password is `required`", "password manager", "12 tokens omitted…7B4C2F3DA5E67B4C2F3DA5E6", "\"password\": \"Password\"",
            "token = base64Url.encode2"],
    },
];
