"""The places that a build can go to. Each keeps a build, and makes it public, in its own way."""
