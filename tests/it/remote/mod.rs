//! `push` and `pull`.

mod curation;
mod faults;
mod forgetting;
mod keys;
mod losses;
mod machines;
mod merging;
mod mocks;
mod s3;
mod seeded;
mod story;
