//! Read-only SQL over the documented views.
