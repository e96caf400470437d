//! `push` and `pull`.

mod faults;
mod forgetting;
mod keys;
mod machines;
mod merging;
mod mocks;
mod s3;
mod seeded;
mod story;
