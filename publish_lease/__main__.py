"""`python -m publish_lease` is the `publish-lease` command."""

from .launch import cli

cli()
