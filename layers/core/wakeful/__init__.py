"""Wakeful lets AI agents do work later."""
