"""The AWS stack on a laptop: moto holds the resources, and a pump calls the real handlers."""
