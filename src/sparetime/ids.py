"""Random ids. Importing `uuid` would add a twentieth to every command's time."""

import os


def new_uuid() -> str:
    """One of version 4."""
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"
