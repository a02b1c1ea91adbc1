"""A site's files in git: its tree, its commits, and what others have changed in it."""
