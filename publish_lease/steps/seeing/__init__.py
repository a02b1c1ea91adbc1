"""Telling a person what is live and what has changed. Nothing here writes."""
