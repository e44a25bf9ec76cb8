import sys

from sparetime.cli import program

sys.exit(program())
