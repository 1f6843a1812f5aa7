"""Registering many things and changing the settings in one call, or none of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from wakeful.domain.errors import Refusal, combined
from wakeful.domain.values import Input, Json
from wakeful.service import registry
from wakeful.service.ports import Ports
from wakeful.service.settings import checked_settings, put_settings


class Manifest(Input):
    """Each collection maps names to the bodies of their PUTs."""

    targets: dict[str, Json] | None = None
    notifiers: dict[str, Json] | None = None
    prechecks: dict[str, Json] | None = None
    templates: dict[str, Json] | None = None
    connections: dict[str, Json] | None = None
    skills: dict[str, Json] | None = None
    settings: Json | None = None
    dry_run: bool = False


def apply_manifest(ports: Ports, manifest: Manifest) -> Json:
    things = [
        (kind, name, body)
        for kind in registry.COLLECTIONS
        for name, body in (getattr(manifest, kind.collection) or {}).items()
    ]
    faults: list[Refusal] = []

    @contextmanager
    def under(place: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            faults.extend(Refusal(refusal.code, f"{place}.{problem}") for problem in refusal.problems)

    applied: list[Json] = []
    for kind, name, body in things:
        with under(f"{kind.collection}.{name[:64]}"):
            item, old, new = registry.checked(ports, kind, name, body)
            result = "created" if item is None else "unchanged" if new == old else "changed"
            applied.append({"collection": kind.collection, "name": name, "result": result})
    if manifest.settings is not None:
        with under("settings"):
            checked_settings(ports, manifest.settings, coming=set(manifest.notifiers or ()))
    if faults:
        raise combined(faults)

    if not manifest.dry_run:
        for (kind, name, body), row in zip(things, applied, strict=True):
            if secret := registry.put(ports, kind, name, body).get("secret"):
                row["secret"] = secret
        if manifest.settings is not None:
            put_settings(ports, manifest.settings)
    return {"applied": applied, "settings": manifest.settings is not None, "dryRun": manifest.dry_run}
