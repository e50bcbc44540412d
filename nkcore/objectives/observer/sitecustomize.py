"""Python imports this as it starts, since an objective's processes have this folder on PYTHONPATH.

Any version of Python may, so it keeps to the oldest syntax. It leaves the path as it would have been,
and runs the module of this name that it hides.
"""

import os
import sys

if hasattr(sys, "addaudithook"):
    __import__("_nkcore_observer")

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = ours
