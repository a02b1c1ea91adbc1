"""The world beyond the remote: GitHub's API, processes, the workspace and the live site."""
