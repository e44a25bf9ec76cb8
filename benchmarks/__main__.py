"""The speed benchmarks, a table each.

python -m benchmarks [NAME ...]     such as cli or web; default: all
"""

import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.rig import show

known = sorted(path.stem.removesuffix("_speed") for path in Path(__file__).parent.glob("*_speed.py"))
broken = []
for name in sys.argv[1:] or known:
    print(f"\n### {name}\n", flush=True)
    began = time.monotonic()
    try:
        show(import_module(f"benchmarks.{name}_speed").rows())
    except Exception:  # the others still run, since all of them take half an hour
        traceback.print_exc()
        broken.append(name)
    print(f"\nThat took {time.monotonic() - began:.0f} s.", flush=True)
sys.exit(f"These did not finish: {', '.join(broken)}." if broken else 0)
