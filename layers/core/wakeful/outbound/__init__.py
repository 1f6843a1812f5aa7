"""Clients for the addresses that a host has registered."""
