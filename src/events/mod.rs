//! Derived and recorded events side by side, each with its status as of now.
