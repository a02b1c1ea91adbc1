"""The Python API: a third front, beside the CLI and the Action. Import it from `publish_lease`."""
