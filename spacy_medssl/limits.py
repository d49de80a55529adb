"""The sizes that bound a process's memory."""

MAX_LENGTH = 5_000_000
"""The characters that a document may have."""

REMEMBERED_WORDS = 20_000
"""The entries in any cache of what was worked out for a word."""
