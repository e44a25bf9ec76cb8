import sys

from sparetime.cli import main

sys.exit(main())
