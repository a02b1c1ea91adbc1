"""What `check` asks of a site that is public already."""
