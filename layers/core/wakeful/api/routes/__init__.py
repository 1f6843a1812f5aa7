"""One module for each group of routes, and `table`, which lists them all."""
