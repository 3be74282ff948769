"""Featurization, structural correspondence learning and the A-distance.

`lib.features` turns data into a matrix, `lib.scl` learns a representation of it from two domains,
and `lib.divergence` measures how far apart they are. The rest is built on those three.

Names load on first use, so that ``import lib`` and ``dareport --help`` stay quick.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

__version__ = "2.0.0"

_NAMES = {
    "corpus": ["Corpus", "read_corpus"],
    "features": ["WindowFeatures", "DocumentFeatures", "TableFeatures"],
    "scl": ["SCL", "SCLPredictors"],
    "divergence": ["a_distance"],
    "divergence.pairs": ["hdh_distance"],
    "encoders": ["Encoder"],
    "projections": ["Identity", "RandomProjection", "PCA", "WithRawFeatures"],
    "invariance": ["BoundMinimiser"],
    "tagger": ["HuberTagger"],
    "adaptation": ["adapt"],
    "estimates": ["estimate_error"],
    "experiments.scores": ["error_rate", "mean_interval"],
    "experiments.task": ["Task", "make_task", "paper_task"],
    "experiments.workbench": ["Workbench"],
    "experiments.table": ["summarise", "readable"],
    "experiments.comparison": ["compare"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"lib.{_HOMES[name]}"), name)
    if name.isidentifier() and find_spec(f"lib.{name}"):
        return import_module(f"lib.{name}")
    raise AttributeError(f"module 'lib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
