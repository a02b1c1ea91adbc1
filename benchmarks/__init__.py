"""What publish-lease costs, beside the git command doing the same work."""
