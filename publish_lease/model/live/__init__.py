"""The rules for judging what a live site serves. The requests are in `steps/live/`."""
