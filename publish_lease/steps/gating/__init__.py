"""Deciding whether a build may go out: the gate, and the order of revisions."""
