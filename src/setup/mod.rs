//! Registers this program with the clients and the scheduler.
