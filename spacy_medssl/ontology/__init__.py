"""The Human Phenotype Ontology: terms, hierarchy and ID history."""

from .sources import bundled_ontology, load_ontology
from .terms import ROOT, Ontology, Synonym, Term

__all__ = ["ROOT", "Ontology", "Synonym", "Term", "bundled_ontology", "load_ontology"]
