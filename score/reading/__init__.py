"""Files as people save them: tables, graphs, YAML and prior knowledge.

Names load on first use, so that reading YAML costs no pandas import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_EXPORTS = {
    "read_graph": "graphs",
    "read_prior": "priors",
    "read_table": "tables",
    "read_yaml": "documents",
}
__all__ = list(_EXPORTS)

if TYPE_CHECKING:
    from score.reading.documents import read_yaml as read_yaml
    from score.reading.graphs import read_graph as read_graph
    from score.reading.priors import read_prior as read_prior
    from score.reading.tables import read_table as read_table


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
