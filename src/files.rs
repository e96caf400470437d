//! Edits people's text files without disturbing what is theirs.
