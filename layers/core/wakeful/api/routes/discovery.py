"""How models and programs find the tools."""

from wakeful.api.routing import Route

ROUTES: tuple[Route, ...] = ()
