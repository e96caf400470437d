//! What is archived, from where, and what could not be read.
