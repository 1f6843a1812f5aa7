"""The HTTP surface, free of any web server."""
