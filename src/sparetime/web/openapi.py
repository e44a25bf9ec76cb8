"""Prints the API's OpenAPI description: `python -m sparetime.web.openapi`."""

import json

from sparetime.web.api import specification

if __name__ == "__main__":
    print(json.dumps(specification(), indent=2))
