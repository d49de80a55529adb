"""The sizes that bound a process's memory and threads."""

import os

MAX_LENGTH = 5_000_000
"""The characters that a document may have."""

REMEMBERED_WORDS = 20_000
"""The entries in any cache of what was worked out for a word."""


def cores() -> int:
    # A batch system's share of the machine shows only in the affinity.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
