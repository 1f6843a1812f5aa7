# A constant, because a package in a Lambda layer has no metadata to read it from.
VERSION = "0.1.0"
