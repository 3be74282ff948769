"""The command, the notebooks' frame, plots and safe saving, and a user's documents and tables.

Names load on first use, so that ``dareport --help`` stays quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {"Examples": "examples", "adapt": "adaptation", "compare": "kinds"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"dareport.own_data.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'dareport' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
