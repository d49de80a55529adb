"""Readers and writers, one module a format. Importing this does not load spaCy."""

from .reading import read_records, require_good
from .records import BadRecord, ReadOptions, Record

__all__ = ["BadRecord", "ReadOptions", "Record", "read_records", "require_good"]
