"""Tokens, sentences and named entities, from spaCy."""
