"""A build's claim, and the one fenced push that stores it."""
