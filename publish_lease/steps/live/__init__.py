"""Getting a claimed build live, and reading the site back to see that it is."""
