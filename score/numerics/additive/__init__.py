"""Additive models: thin-plate splines, smoothing by GCV, and a test for each term."""

from score.numerics.additive.models import AdditiveFit, AdditiveModels

__all__ = ["AdditiveFit", "AdditiveModels"]
