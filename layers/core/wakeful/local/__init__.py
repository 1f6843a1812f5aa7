"""Wakeful on one machine."""
