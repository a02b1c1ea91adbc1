"""What a command may ask of the disk, a shell and Pages. `outside/` has the real ones."""
