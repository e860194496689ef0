"""The base of `Project` and of its parts, such as `project.team`."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from memvault.vault.store import Store


class Feature:
    """Public methods on a store. Each of them checks every file for hand edits once, however often it reads."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            if isinstance(method, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _as_one_call(method))


def _as_one_call(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(feature: Feature, /, *arguments: Any, **options: Any) -> Any:
        with feature.store.one_call():
            return method(feature, *arguments, **options)

    return call
