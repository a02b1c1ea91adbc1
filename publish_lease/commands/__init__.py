"""The commands: each reads, decides with the model and writes, through one injected context."""
