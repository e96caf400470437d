//! The one error type. Its kind, field and hint travel with it, so a front end never has to guess from its text.

use std::{fmt, io};

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    /// What failed and why, outermost first.
    message: String,
    /// What the person can do about it.
    hint: Option<String>,
    /// The field of the request that is at fault.
    field: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    /// Nothing matches a name or an id.
    NotFound,
    /// Several things match a name or an id.
    Ambiguous,
    /// The request makes no sense or is not allowed.
    Invalid,
    Storage(StorageFault),
    /// The data was written by a newer release.
    NewerFormat,
    /// The work was cancelled or ran out of time. Nothing is wrong with its input.
    Stopped,
    /// The reader of our output has closed the pipe.
    ClosedOutput,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StorageFault {
    Full,
    ReadOnly,
    /// The file is not a sound SQLite database.
    Damaged,
    /// A table or a value is not what the format says.
    Inconsistent,
    /// The database is busy, or the system lacks a resource.
    Unavailable,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), hint: None, field: None }
    }

    pub fn not_found(field: &'static str, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::NotFound, message).in_field(field)
    }

    pub fn ambiguous(field: &'static str, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Ambiguous, message).in_field(field).with_hint("give more of the id")
    }

    pub fn invalid(field: &'static str, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message).in_field(field)
    }

    pub fn storage(fault: StorageFault, message: impl fmt::Display) -> Self {
        let hint = match fault {
            StorageFault::Full => Some("free some space on the disk and try again; nothing archived is lost"),
            StorageFault::ReadOnly => {
                Some("make the data folder and its files writable, or set SESSION_MEMORY_HOME to another folder")
            }
            StorageFault::Damaged => {
                Some("the file was left as it is; copy the data folder, then run `session-memory doctor --deep`")
            }
            StorageFault::Inconsistent | StorageFault::Unavailable => None,
        };
        Self { hint: hint.map(str::to_owned), ..Self::new(ErrorKind::Storage(fault), message) }
    }

    pub fn stopped() -> Self {
        Self::new(ErrorKind::Stopped, "stopped")
    }

    pub fn with_hint(self, hint: impl fmt::Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    /// Prefixes the message with what was being done.
    pub fn context(self, doing: impl fmt::Display) -> Self {
        Self { message: format!("{doing}: {}", self.message), ..self }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub fn field(&self) -> Option<&'static str> {
        self.field
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl std::error::Error for Error {}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let fault = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => StorageFault::Full,
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => StorageFault::ReadOnly,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => StorageFault::Damaged,
            Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown) | None => StorageFault::Inconsistent,
            Some(_) => StorageFault::Unavailable,
        };
        Self::storage(fault, error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::ClosedOutput, error),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::storage(StorageFault::Full, error),
            _ => Self::new(ErrorKind::Failed, error),
        }
    }
}

impl From<tempfile::PersistError> for Error {
    fn from(error: tempfile::PersistError) -> Self {
        error.error.into()
    }
}

/// Lets `?` turn these errors into `ErrorKind::Failed`. The alternate form prints an adapter's whole chain of causes.
macro_rules! plain_failures {
    ($($source:ty),+ $(,)?) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::new(ErrorKind::Failed, format_args!("{error:#}"))
            }
        }
    )+};
}

plain_failures!(
    aho_corasick::BuildError,
    anyhow::Error,
    ctrlc::Error,
    rayon::ThreadPoolBuildError,
    regex::Error,
    rusqlite::types::FromSqlError,
    serde_json::Error,
    std::num::ParseIntError,
    std::path::StripPrefixError,
    std::string::FromUtf8Error,
    toml_edit::TomlError,
);

/// Says what was being done when a `Result` failed, or why an `Option` should have had a value.
pub trait Context<T>: Sized {
    fn with_context<M: fmt::Display>(self, message: impl FnOnce() -> M) -> Result<T>;

    fn context(self, message: impl fmt::Display) -> Result<T> {
        self.with_context(|| message)
    }
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn with_context<M: fmt::Display>(self, message: impl FnOnce() -> M) -> Result<T> {
        self.map_err(|error| error.into().context(message()))
    }
}

impl<T> Context<T> for Option<T> {
    fn with_context<M: fmt::Display>(self, message: impl FnOnce() -> M) -> Result<T> {
        self.ok_or_else(|| Error::new(ErrorKind::Failed, message()))
    }
}

/// An error of the kind `Failed`, from a format string or a value to display.
macro_rules! failure {
    ($format:literal $($argument:tt)*) => {
        $crate::base::error::Error::new($crate::base::error::ErrorKind::Failed, format!($format $($argument)*))
    };
    ($message:expr $(,)?) => {
        $crate::base::error::Error::new($crate::base::error::ErrorKind::Failed, $message)
    };
}

/// Returns a `failure!`.
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::base::error::failure!($($message)+)) };
}

/// Returns a `failure!` unless the condition holds. With `invalid: FIELD` it blames that field of the request.
macro_rules! ensure {
    ($condition:expr, invalid: $field:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::base::error::Error::invalid($field, format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::base::error::bail!($($message)+);
        }
    };
}

pub(crate) use bail;
pub(crate) use ensure;
pub(crate) use failure;
