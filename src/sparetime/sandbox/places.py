"""Paths that are secret, and how to compare paths and prepare them safely."""

import os
import stat
from pathlib import Path

from sparetime.sandbox.bounds import Bounds

_KEYS = (
    *(".ssh", ".gnupg", ".netrc", ".git-credentials", ".password-store", ".local/share/keyrings"),
    *(".aws", ".azure", ".oci", ".kube", ".okta", ".fly", ".boto", ".s3cfg", ".docker/config.json"),
    *(".vault-token", ".terraform.d", ".terraformrc", ".pypirc", ".gem/credentials"),
    *(".cargo/credentials.toml", ".cargo/credentials", ".local/share/gem/credentials"),
    ".local/share/uv/credentials",
)
_CONFIG_KEYS = ("gcloud", "gh", "glab-cli", "doctl", "hcloud", "rclone", "git/credentials")
_KEY_PATH_VARIABLES = (
    *("AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS"),
    *("CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "KUBECONFIG", "GH_CONFIG_DIR", "GNUPGHOME"),
)
MEMORY_FILES = ("memory/semantic.md", "memory/procedural.md", "NOTES.md", "HOWTO.md")


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def within(path: Path, folder: Path) -> bool:
    """In any letter case, as macOS and Windows drives see it. Only for refusing, never for allowing."""
    return f"{path}/".casefold().startswith(f"{folder}".rstrip("/").casefold() + "/")


def is_below(path: Path, folder: Path) -> bool:
    """As `folder in path.parents`, which is too slow for comparing every rule of a view with every other."""
    return len(path.parts) > len(folder.parts) and path.parts[: len(folder.parts)] == folder.parts


def config_home(bounds: Bounds) -> Path:
    return Path(bounds.env.get("XDG_CONFIG_HOME") or bounds.home / ".config")


def data_home(bounds: Bounds) -> Path:
    return Path(bounds.env.get("XDG_DATA_HOME") or bounds.home / ".local/share")


def cache_homes(bounds: Bounds) -> tuple[Path, Path]:
    """Most systems' and macOS's."""
    return Path(bounds.env.get("XDG_CACHE_HOME") or bounds.home / ".cache"), bounds.home / "Library/Caches"


def database_password(bounds: Bounds) -> Path:
    return Path(bounds.env.get("PGPASSFILE") or bounds.home / ".pgpass")


def keys(bounds: Bounds) -> list[Path]:
    """Where the user's SSH and cloud keys can be."""
    named = [part for name in _KEY_PATH_VARIABLES for part in bounds.env.get(name, "").split(os.pathsep)]
    if cargo := bounds.env.get("CARGO_HOME"):
        named.append(f"{cargo}/credentials.toml")
    home, config = bounds.home, config_home(bounds)
    return [
        *(home / name for name in _KEYS),
        *(config / name for name in _CONFIG_KEYS),
        *(Path(part) for part in named if os.path.isabs(part)),
    ]


def text_of(path: Path) -> str:
    """Empty for what cannot be read, and for a pipe, which would never end."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    except OSError:
        return ""


def is_plain_folder(path: Path) -> bool:
    """Whether it is a folder that is reached through no link."""
    return os.path.isdir(path) and real(path) == path


def make_folders(base: Path, folder: Path) -> None:
    """Make `folder` below `base`, where an agent may have left a link or a file in the way."""
    for name in folder.relative_to(base).parts:
        base /= name
        if os.path.lexists(base) and not stat.S_ISDIR(base.lstat().st_mode):
            base.unlink()
        base.mkdir(exist_ok=True)
