"""BioC: XML or JSON in, XML out. Each passage lies at its offset in one text."""

import io
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, BinaryIO

import bioc
from bioc.biocxml.encoder import encode_collection, encode_document
from lxml import etree

from ..limits import MAX_LENGTH
from .records import (
    TOO_LONG,
    BadRecord,
    Passage,
    ReadOptions,
    Record,
    Unreadable,
)
from .results import FLAGS, Results, Row, stretches
from .sources import Source, as_text, check_decoded
from .writing import Output

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    is_json = stream.peek().lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
    documents = _json_documents(stream, options) if is_json else _xml_documents(stream)
    for count, (line, document) in enumerate(documents, 1):
        try:
            id_ = str(document.get("id") or "").strip() or f"{source.name}:{count}"
            text, passages = _join(id_, document["passages"])
        except Unreadable as error:
            yield BadRecord(source.file, line, str(error))
        except (AttributeError, ArithmeticError, LookupError, TypeError, ValueError):
            reason = f"document {count} needs passages with offsets and text"
            yield BadRecord(source.file, line, reason)
        else:
            yield Record(id_, text, file=source.file, line=line, passages=passages)


def encode(results: Results, output: Output) -> tuple[str, bytes]:
    documents = map(_document, results.records, results.rows)
    return results.terms.release, b"".join(
        etree.tostring(encode_document(document), encoding="utf-8") + b"\n"
        for document in documents
    )


def write(parts: Iterable[tuple[str, bytes]], stream: BinaryIO, output: Output) -> None:
    end = b"</collection>"
    for index, (release, documents) in enumerate(parts):
        if index == 0:
            collection = bioc.BioCCollection()
            collection.source, collection.date = "spacy-medssl", str(date.today())
            collection.infons["hpo_release"] = release
            empty = etree.tostring(
                encode_collection(collection), encoding="UTF-8", xml_declaration=True
            )
            stream.write(empty.removesuffix(end) + b"\n")
        stream.write(documents)
    stream.write(end + b"\n")


def _xml_documents(stream: BinaryIO) -> Iterator[tuple[int | None, Any]]:
    # The package's own reader keeps the whole tree, and knows no line numbers.
    events = etree.iterparse(
        stream, tag="document", resolve_entities="internal", huge_tree=True
    )
    try:
        for _, element in events:
            passages = [_xml_passage(child) for child in element.findall("passage")]
            document = {"id": element.findtext("id"), "passages": passages}
            yield element.sourceline, document
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"not valid XML from line {error.lineno or 1} on") from None
    if events.root.tag != "collection":
        raise Unreadable("this XML is not a BioC collection")


def _xml_passage(element: Any) -> dict[str, Any]:
    return {
        "offset": element.findtext("offset"),
        "text": "".join(element.xpath("text//text()")),
        "infons": {i.get("key", ""): i.text or "" for i in element.findall("infon")},
        "sentences": [_xml_passage(child) for child in element.findall("sentence")],
    }


def _json_documents(
    stream: io.BufferedReader, options: ReadOptions
) -> Iterator[tuple[int | None, Any]]:
    with as_text(stream, options) as file:
        text = file.read()
    check_decoded(text, options)
    try:
        content = json.loads(text)
        for collection in content if isinstance(content, list) else [content]:
            yield from ((None, document) for document in collection["documents"])
    except (LookupError, TypeError, ValueError):
        raise Unreadable("this is not a BioC JSON collection") from None


def _join(id_: str, passages: list[Any]) -> tuple[str, tuple[Passage, ...]]:
    text, placed = "", []
    for passage in passages:
        start = None
        pieces = [passage] if passage.get("text") else passage.get("sentences") or []
        for piece in pieces:
            offset, words = int(piece["offset"]), piece.get("text") or ""
            would_fuse = text[-1:].isalnum() and words[:1].isalnum()
            if offset < len(text) + would_fuse:
                offset = len(text) + 1
            if offset + len(words) > MAX_LENGTH:
                raise Unreadable(f"document {id_[:80]!r} {TOO_LONG}")
            text += "\n" * (offset - len(text)) + words
            start = offset if start is None else start
        if start is not None:
            infons = dict(passage.get("infons") or {})
            placed.append(Passage(start, len(text) - start, infons))
    return text, tuple(placed)


def _document(record: Record, row: Row) -> bioc.BioCDocument:
    text = _for_xml(record.text)
    document = bioc.BioCDocument()
    document.id = _for_xml(record.id)
    passages = list(record.passages or [Passage(0, len(text), {})])
    for mention in row["mentions"]:
        # An annotation must lie within one passage.
        offsets = [passage.offset for passage in passages]
        first = bisect_right(offsets, mention["start"]) - 1
        last = bisect_right(offsets, mention["end"] - 1) - 1
        length = passages[last].offset + passages[last].length - offsets[first]
        passages[first : last + 1] = [passages[first]._replace(length=length)]
    for offset, length, infons in passages:
        passage = bioc.BioCPassage.of_text(text[offset : offset + length], offset)
        passage.infons = _infons(infons)
        document.add_passage(passage)
    offsets = [passage.offset for passage in passages]
    for number, mention in enumerate(row["mentions"], 1):
        passage = document.passages[bisect_right(offsets, mention["start"]) - 1]
        passage.add_annotation(_annotation(str(number), mention))
    return document


def _annotation(id_: str, mention: Row) -> bioc.BioCAnnotation:
    annotation = bioc.BioCAnnotation()
    annotation.id, annotation.text = id_, _for_xml(mention["text"])
    details = {"type": "Phenotype", "identifier": mention["hpo_id"]}
    details |= {
        k: mention[k] for k in ("name", "score", "source", "cue") if k in mention
    }
    details |= {flag: str(mention[flag]).lower() for flag in FLAGS}
    annotation.infons = _infons(details)
    for start, end in stretches(mention):
        annotation.add_location(bioc.BioCLocation(start, end - start))
    return annotation


def _infons(values: dict[str, Any]) -> dict[str, str]:
    return {_for_xml(key): _for_xml(str(value)) for key, value in values.items()}


def _for_xml(text: str) -> str:
    return _NOT_XML.sub(" ", text)
