import importlib
import pkgutil

from pydantic.alias_generators import to_camel

import wakeful
from wakeful.domain.base.values import Value, _json_name
from wakeful.domain.task.spec import Options


def test_evolve_gives_what_pydantics_own_copy_gives():
    old = Options(title="Tickets", intent="Go.")
    ours, theirs = (
        old.evolve(intent=None, until="done"),
        old.model_copy(update={"intent": None, "until": "done"}),
    )

    assert ours.__getstate__() == theirs.__getstate__()
    assert old == Options(title="Tickets", intent="Go.")


def models_under(base):
    for model in base.__subclasses__():
        yield model
        yield from models_under(model)


def test_every_field_has_the_json_name_that_pydantics_to_camel_gives():
    for module in pkgutil.walk_packages(wakeful.__path__, "wakeful."):
        if not module.name.endswith(".__main__"):
            importlib.import_module(module.name)
    models = set(models_under(Value))
    fields = {name for model in models for name in (*model.model_fields, *model.model_computed_fields)}

    assert Options in models
    assert {name: _json_name(name) for name in fields} == {name: to_camel(name) for name in fields}
