//! What tenter's hooks share.
