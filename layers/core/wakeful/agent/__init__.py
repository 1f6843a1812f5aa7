"""The built-in agent: an ordinary target, which nothing in the core imports."""
