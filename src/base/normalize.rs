//! Normalizes folder paths and git remotes, so that different spellings compare equal.

/// A folder with forward slashes and no trailing one. A `\\wsl$\…` path becomes the path inside WSL.
pub fn folder(path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let in_wsl = ["//wsl$/", "//wsl.localhost/"].iter().find_map(|share| path.strip_prefix(share));
    let path = in_wsl.and_then(|rest| rest.find('/').map(|slash| &rest[slash..])).unwrap_or(path);
    if path == "/" { path } else { path.trim_end_matches('/') }.to_owned()
}

/// Equal for two spellings of one folder. Windows ignores case, and WSL mounts its drives under `/mnt`.
pub fn folder_key(path: &str) -> String {
    let path = folder(path);
    match path.as_bytes() {
        [drive, b':', ..] if drive.is_ascii_alphabetic() => path.to_lowercase(),
        [b'/', b'm', b'n', b't', b'/', _] | [b'/', b'm', b'n', b't', b'/', _, b'/', ..] => {
            format!("{}:{}", &path[5..6], &path[6..]).to_lowercase()
        }
        _ => path,
    }
}

/// Whether a path with forward slashes starts at a root or a drive. It may be another system's, so `Path` cannot tell.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..2) == Some(":")
}

/// `key` and the folders above it, nearest first.
pub fn ancestors(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |path| {
        path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty())
    })
}

/// Whether a `folder_key` is where some system keeps a home directory.
pub fn is_home(key: &str) -> bool {
    key == "/root"
        || key
            .rsplit_once('/')
            .is_some_and(|(parent, _)| matches!(parent, "/home" | "/Users") || parent.ends_with(":/users"))
}

/// A remote as `host/owner/name`: without scheme, credentials, port or `.git`.
pub fn remote(url: &str) -> Option<String> {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git");
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    (host.len() > 1 && path.contains(char::is_alphanumeric))
        .then(|| format!("{host}/{}", path.trim_start_matches('/')).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_folder_compare_equal() {
        assert_eq!(folder_key(r"C:\Code\App\"), folder_key("/mnt/c/Code/App"));
        assert_eq!(folder_key(r"\\wsl$\Ubuntu\srv\app"), folder_key("/srv/app/"));
        assert_ne!(folder_key("/srv/App"), folder_key("/srv/app"));
    }

    #[test]
    fn spellings_of_a_remote_compare_equal() {
        for url in [
            "git@Example.com:acme/shop.git",
            "https://me:pw@example.com/acme/shop/",
            "ssh://git@example.com:22/acme/shop",
        ] {
            assert_eq!(remote(url).as_deref(), Some("example.com/acme/shop"));
        }
        assert_eq!((remote(r"C:\mirrors\shop"), remote("https://example.com/.")), (None, None));
    }
}
