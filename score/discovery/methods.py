"""The methods that ``discover`` is asked for, their options, and what each declares of itself."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from score.core.errors import InputError
from score.plugins import catalogue

DEFAULT_METHOD = "score_flex"


@dataclass(frozen=True)
class MethodTraits:
    """The properties that a baseline declares in ``MODELS`` and ``SCORES``."""

    varying_noise: bool = False
    any_noise: bool = False
    classes: bool = False
    log_odds: bool = False
    gaps: bool = False

    @classmethod
    def of(cls, plugin: catalogue.Plugin) -> "MethodTraits":
        # A plug-in may use these names for something else, so accept any value.
        models, scores = (getattr(plugin.module, name, ()) for name in ("MODELS", "SCORES"))
        words = list(map(str, models if isinstance(models, list | tuple | set) else [models]))
        return cls(
            "non-constant noise" in words,
            "non-Gaussian noise" in words,
            "equivalence classes" in words,
            str(scores) == "log odds",
            "missing values" in words,
        )


class MethodList:
    """Baselines that can run on data with no true graph. The first one gives the answer."""

    def __init__(self, methods: str | Sequence[str]) -> None:
        words = [methods] if isinstance(methods, str) else methods
        listed = isinstance(words, Sequence) and all(isinstance(word, str) for word in words)
        names = [part.strip() for word in words for part in word.split(",")] if listed else []
        if not (names := list(filter(None, names))):
            raise InputError(f"method must be a name or a list of names, not {methods!r}")
        self.plugins = [catalogue.find("baselines", name) for name in names]
        for plugin in self.plugins:
            if names.count(plugin.name) > 1:
                raise InputError(f"the method {plugin.name!r} is listed twice")
            if plugin.is_oracle:
                raise InputError(
                    f"{plugin.name!r} is a control that needs the true graph; use it in a study"
                )

    def options(self) -> dict[str, Any]:
        """Every method's options, with the default of the first that has each."""
        return {key: value for p in self.plugins[::-1] for key, value in p.options().items()}

    def options_per_method(self, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Each option goes to every method that names it; one that none names, to the first."""
        named = self.options()
        return [
            {
                key: value
                for key, value in options.items()
                if key in plugin.options() or (key not in named and plugin is self.plugins[0])
            }
            for plugin in self.plugins
        ]

    def check_options(self, options: Mapping[str, Any]) -> None:
        if self.plugins[0].name == DEFAULT_METHOD and (foreign := options.keys() - self.options()):
            for key in sorted(foreign & catalogue.find("baselines", "score").options().keys()):
                raise InputError(
                    f"{key!r} is an option of SCORE, but the method is {DEFAULT_METHOD}, which is "
                    'the default; add --method score (in Python, method="score")'
                )
        for plugin, own in zip(self.plugins, self.options_per_method(options), strict=True):
            plugin.check_options(own)

    def not_accepting(self, parameter: str) -> list[str]:
        """The methods whose ``fit`` does not name ``parameter``."""
        return [plugin.name for plugin in self.plugins if not plugin.accepts(parameter)]

    def take_categories(self, options: Mapping[str, Any]) -> bool:
        """Whether all do with these options. ScoreGP names ``categorical``, but may refuse it."""
        if self.not_accepting("categorical"):
            return False
        for plugin, own in zip(self.plugins, self.options_per_method(options), strict=True):
            check = plugin.hook("check")
            try:
                if check and inspect.getfullargspec(check).varkw:
                    check(**{**own, "categorical": [0]})
            except InputError:
                return False
        return True
