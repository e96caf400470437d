//! One spelling for the many that a folder or a remote has.

/// A folder with forward slashes and no trailing one, as seen from inside WSL where it is in there.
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

/// `key` and the folders above it, nearest first.
pub fn ancestors(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |path| {
        path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty())
    })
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
