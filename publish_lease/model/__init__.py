"""The rules as pure functions over frozen records: no I/O and no clock."""
