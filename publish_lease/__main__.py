"""`python -m publish_lease` is the `publish-lease` command."""

from .cli.main import main

main()
