# Loaded by every Python process of a check, through PYTHONPATH. It starts the hooks, then makes way for the
# `sitecustomize` that it hides, if there is one. Any version of Python must be able to read this file.

import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))
if sys.version_info >= (3, 8):
    try:
        import steadyhand_hooks

        steadyhand_hooks.start()
    except Exception:
        pass
sys.path[:] = [entry for entry in sys.path if entry != folder]

# Python 2 would empty this module once nothing refers to it.
this_module = sys.modules.pop("sitecustomize")
# If there is no other, this raises the ImportError that Python expects, and ignores.
import sitecustomize
