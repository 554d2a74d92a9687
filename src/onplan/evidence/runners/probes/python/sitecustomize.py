"""Python imports this at its start when this folder is on PYTHONPATH. It loads the probe and steps aside."""

import contextlib
import importlib
import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
with contextlib.suppress(Exception):  # on a Python that is too old, the tests run without us
    importlib.import_module("onplan_probe").watch()
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]

# The system or the project may have a module of this name too.
_ours = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError as error:
    sys.modules["sitecustomize"] = _ours
    if error.name != "sitecustomize":
        raise
