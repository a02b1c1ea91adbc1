"""What the Action and the CLI share: one table of options, and one way to run a command."""
