//! What jobs report, as plain data.
