"""Getting the Action's dependencies onto a runner. Nothing here may need one of them."""
