//! Job files, and the quantities that people write in them.
