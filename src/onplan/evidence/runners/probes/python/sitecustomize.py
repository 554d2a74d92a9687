"""Python imports this at its start when this folder is on PYTHONPATH. It loads the probe and steps aside."""

import contextlib
import importlib
import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
if "onplan_probe" not in sys.modules:
    # Coverage tools pass over code that has no file. Ours would count against the project's threshold.
    _probe = sys.modules["onplan_probe"] = type(sys)("onplan_probe")
    vars(_probe).update(__path__=[], __package__="onplan_probe", FOLDER=_here)
    _path = os.path.join(_here, "onplan_probe", "__init__.py")
    with contextlib.suppress(Exception), open(_path, "rb") as _file:  # on too old a Python, tests run without us
        exec(compile(_file.read(), "<onplan probe>", "exec"), vars(_probe))
        _probe.watch()
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]

# The system or the project may have a module of this name too.
_ours = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError as error:
    sys.modules["sitecustomize"] = _ours
    if error.name != "sitecustomize":
        raise
