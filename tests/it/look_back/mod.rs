//! `blame`, `usage`, `report`, `projects`, and the fix for a pasted error.

mod blame;
mod fix;
mod projects;
mod report;
mod usage;
