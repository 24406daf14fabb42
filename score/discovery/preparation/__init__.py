"""The steps that make an untidy table fit for a method. ``steps`` runs them, in order."""
