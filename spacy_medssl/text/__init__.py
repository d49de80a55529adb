"""Tokens and sentences."""

from .layout import Layout, layout
from .tokenizer import MAX_LENGTH, RegexTokenizer, blank_pipeline

__all__ = ["MAX_LENGTH", "Layout", "RegexTokenizer", "blank_pipeline", "layout"]
