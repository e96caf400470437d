//! Reaches an S3 service as the AWS variables say. Credentials are never stored, and are cut out of messages.

use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::prefix::PrefixStore;
use object_store::{BackoffConfig, ClientConfigKey, ClientOptions, ObjectStore, RetryConfig};

use crate::base::error::{Result, ensure};
use crate::base::text;

const CREDENTIALS: [&str; 3] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
const ENDPOINTS: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
const REGIONS: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];

/// Only when this is `false` is the machine's role looked up, which asks a metadata service.
const METADATA_DISABLED: &str = "AWS_EC2_METADATA_DISABLED";
const METADATA_ENDPOINT: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";

const RETRIES: usize = 3;
const RETRY_WITHIN: Duration = Duration::from_secs(60);

/// Enough for a pack on a slow uplink.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(300);

const LONGEST_REASON: usize = 300;

/// Whether it can be a bucket or a region, both of which go into a URL.
pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
}

pub fn open(bucket: &str, below: &str) -> Result<Box<dyn ObjectStore>> {
    check_variables()?;
    crate::base::tls::install_provider();
    let retry = RetryConfig { backoff: BackoffConfig::default(), max_retries: RETRIES, retry_timeout: RETRY_WITHIN };
    let mut builder = AmazonS3Builder::new()
        .with_client_options(ClientOptions::new().with_timeout(REQUEST_TIMEOUT))
        // An http:// endpoint is the person's own choice, and objects are encrypted anyway.
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp), "true")
        // Some services, such as Google Cloud Storage, can delete only one object at a time.
        .with_disable_bulk_delete(true)
        .with_retry(retry);
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| name.starts_with("AWS_")) {
        if let (Ok(key), Some(value)) = (name.to_lowercase().parse(), variable(&name)) {
            builder = builder.with_config(key, value);
        }
    }
    if let Some(region) = REGIONS.into_iter().find_map(variable) {
        builder = builder.with_region(region);
    }
    if let Some(endpoint) = variable(METADATA_ENDPOINT) {
        builder = builder.with_metadata_endpoint(endpoint.trim_end_matches('/'));
    }
    Ok(Box::new(PrefixStore::new(
        builder.with_bucket_name(bucket).build().map_err(|error| crate::base::error::failure!(error))?,
        below,
    )))
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `object_store` falls back on a metadata service where it finds no keys, and panics on a value unfit for HTTP.
fn check_variables() -> Result<()> {
    let [id, secret, _] = CREDENTIALS;
    let wants_role = variable(METADATA_DISABLED).is_some_and(|value| value.eq_ignore_ascii_case("false"));
    ensure!(
        wants_role || (variable(id).is_some() && variable(secret).is_some()),
        "no credentials; set {id} and {secret}, or {METADATA_DISABLED}=false to use this machine's role"
    );
    let check = |names: &[&str], is_valid: fn(&str) -> bool, wanted: &str| {
        let wrong = names.iter().find(|name| variable(name).is_some_and(|value| !is_valid(&value)));
        wrong.map_or(Ok(()), |name| Err(crate::base::error::failure!("{name} must be {wanted}")))
    };
    check(&CREDENTIALS, is_visible_ascii, "one word of ASCII; copy it again")?;
    check(&REGIONS, is_name, "a region, such as eu-west-1")?;
    check(&[&ENDPOINTS[..], &[METADATA_ENDPOINT]].concat(), is_endpoint, "like https://HOST:PORT, with no password")
}

fn is_visible_ascii(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_endpoint(value: &str) -> bool {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:/[]".contains(&byte));
    let is_web = value.starts_with("http://") || value.starts_with("https://");
    is_plain && is_web && url::Url::parse(value).is_ok()
}

/// Why a request failed, and what to check. `cause` holds the service's answer, if there was one.
pub fn explain(cause: &str) -> String {
    let endpoint = ENDPOINTS.into_iter().find_map(variable).unwrap_or_else(|| "Amazon S3".to_owned());
    // The rest of a service's answer may repeat the credentials and what was signed with them.
    let code = cause.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map(|(code, _)| code);
    let mut reason = match code {
        Some("NoSuchBucket") => format!("{endpoint} has no such bucket; create it first"),
        Some("NoSuchKey") => "it is missing".to_owned(),
        Some(code) if ["400 Bad Request", "401 Unauthorized", "403 Forbidden"].iter().any(|no| cause.contains(no)) => {
            format!("{endpoint} refused with {code}; check the AWS credentials, their rights, and AWS_REGION")
        }
        Some(code) => format!("{endpoint} answered {code}; try again later"),
        None => format!("{cause}; check the connection to {endpoint}, the AWS credentials and AWS_REGION"),
    };
    for secret in CREDENTIALS.into_iter().filter_map(variable) {
        reason = reason.replace(&secret, "…");
    }
    text::clip(&text::one_line(&reason), LONGEST_REASON)
}
