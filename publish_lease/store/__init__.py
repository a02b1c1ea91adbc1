"""Git through dulwich: read a snapshot, and commit a change by compare-and-swap."""
