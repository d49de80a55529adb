"""Negation, relatives and uncertainty."""

from .component import HpoContext, make_hpo_context

__all__ = ["HpoContext", "make_hpo_context"]
