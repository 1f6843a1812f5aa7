"""A deployment that has one of everything that a host can register."""


def register_everything(server, url):
    """`url` is a receiver's. The target `default` is pulled."""
    manifest = {
        "targets": {
            "default": {"kind": "pull", "handlers": ["digest"], "description": "The assistant."},
            "hook": {"kind": "webhook", "url": url},
        },
        "notifiers": {"hook": {"kind": "webhook", "url": url, "shared": True}},
        "prechecks": {
            "hook": {"kind": "webhook", "url": url, "scripts": True},
            "page": {"kind": "watch", "allow": [url]},
        },
        "templates": {"main": {"title": "Brief", "intent": "Brief me.", "schedule": {"cron": "0 7 * * *"}}},
        "connections": {"main": {"url": url, "headers": {"X-Key": "secret"}}},
        "skills": {"main": {"description": "How to brief.", "text": "Be short."}},
    }
    return server.host("POST", "/v1/apply", manifest)
