"""Tokens and sentences."""

from .layout import Layout, layout
from .tokenizer import RegexTokenizer, blank_pipeline

__all__ = ["Layout", "RegexTokenizer", "blank_pipeline", "layout"]
