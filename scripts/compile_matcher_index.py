"""Rebuild the matcher's shipped index after a change to its word lists or to HPO."""

from spacy_medssl.hpo.matcher.compiler import compile_index
from spacy_medssl.hpo.matcher.index import index_name
from spacy_medssl.hpo.matcher.tables import DATA
from spacy_medssl.ontology import bundled_ontology


def main() -> None:
    ontology = bundled_ontology()
    compiled = compile_index(ontology)
    for outdated in DATA.glob("index-*"):
        outdated.unlink()
    path = DATA / index_name(ontology)
    path.write_bytes(compiled)
    print(f"Wrote {path} ({len(compiled):,} bytes)")


if __name__ == "__main__":
    main()
