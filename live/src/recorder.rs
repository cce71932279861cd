//! The tape recorder of a session.
