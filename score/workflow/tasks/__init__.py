"""The work of the jobs. A job's key covers its task's module and all that this imports.

So each task has a module of its own, and an edit to how fits are scored refits nothing.
"""
