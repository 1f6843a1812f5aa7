"""The route table: one module for each group of routes."""

from wakeful.api.routes import registered, runs, service, tools

ROUTES = (*tools.ROUTES, *runs.ROUTES, *registered.ROUTES, *service.ROUTES)
