"""spaCy's DocBin, with each document's ID in `doc.user_data["id"]`."""

from collections.abc import Iterable
from typing import BinaryIO

from spacy.tokens import DocBin

from .results import Results
from .writing import Output


def encode(results: Results, output: Output) -> DocBin:
    for doc, record in zip(results.docs, results.records, strict=True):
        doc.user_data["id"] = record.id
    return DocBin(docs=results.docs, store_user_data=True)


def write(parts: Iterable[DocBin], stream: BinaryIO, output: Output) -> None:
    whole = DocBin(store_user_data=True)
    for part in parts:
        whole.merge(part)
    stream.write(whole.to_bytes())
