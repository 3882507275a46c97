//! Answers to questions about a stored tree.
