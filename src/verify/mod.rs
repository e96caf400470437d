//! Checks the archive against its kept records, and mends what it can.
