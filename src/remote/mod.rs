//! Shares kept data between machines through a folder or an S3 bucket.
