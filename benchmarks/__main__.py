"""The speed benchmarks, a table each.

python -m benchmarks [NAME ...]     such as cli or web; default: all
"""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.rig import show

known = sorted(path.stem.removesuffix("_speed") for path in Path(__file__).parent.glob("*_speed.py"))
for name in sys.argv[1:] or known:
    print(f"\n### {name}\n", flush=True)
    show(import_module(f"benchmarks.{name}_speed").rows())
