"""The paths that are hidden from an agent or closed to its writes. The gate and the sandbox share them."""

import os
from pathlib import Path

from sparetime.sandbox.bounds import Bounds

_KEYS = (
    *(".ssh", ".gnupg", ".netrc", ".git-credentials", ".password-store", ".local/share/keyrings"),
    *(".aws", ".azure", ".oci", ".kube", ".okta", ".fly", ".boto", ".s3cfg", ".docker/config.json"),
    *(
        ".vault-token",
        ".terraform.d",
        ".terraformrc",
        ".pypirc",
        ".gem/credentials",
        ".cargo/credentials.toml",
    ),
)
_CONFIG_KEYS = ("gcloud", "gh", "glab-cli", "doctl", "hcloud", "rclone", "git/credentials")
KEY_PATH_VARIABLES = (
    *("AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS"),
    *("CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "KUBECONFIG", "GH_CONFIG_DIR", "GNUPGHOME"),
)

# What these hold is run or obeyed outside the sandbox, by git or Sparetime.
CONTROL_NAMES = frozenset({".git", ".agent"})
MEMORY_FILES = ("memory/semantic.md", "memory/procedural.md", "NOTES.md", "HOWTO.md")


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def within(path: Path, folder: Path) -> bool:
    """In any letter case, as macOS and Windows drives see it. Only for refusing, never for allowing."""
    return f"{path}/".casefold().startswith(f"{folder}".rstrip("/").casefold() + "/")


def config_home(bounds: Bounds) -> Path:
    return Path(bounds.env.get("XDG_CONFIG_HOME") or bounds.home / ".config")


def database_password(bounds: Bounds) -> Path:
    return Path(bounds.env.get("PGPASSFILE") or bounds.home / ".pgpass")


def keys(bounds: Bounds) -> list[Path]:
    """The SSH and cloud keys that this task may not read."""
    if bounds.may("run_deploy_scripts"):
        return []
    named = (part for name in KEY_PATH_VARIABLES for part in bounds.env.get(name, "").split(os.pathsep))
    home, config = bounds.home, config_home(bounds)
    return [
        *(home / name for name in _KEYS),
        *(config / name for name in _CONFIG_KEYS),
        *(Path(part) for part in named if os.path.isabs(part)),
    ]


def cache(bounds: Bounds) -> Path:
    """One per task: a shared cache would let a task plant packages for a task of a higher level."""
    return bounds.scratch / "cache"


def openings(bounds: Bounds) -> list[Path]:
    """What stays readable inside Sparetime's private folders."""
    wanted = (bounds.root, bounds.project, bounds.scratch, *bounds.readable)
    return [
        path
        for path in dict.fromkeys(wanted)
        if any(path.is_relative_to(folder) for folder in bounds.private)
        and not any(folder.is_relative_to(path) for folder in bounds.private)
    ]


def private_entries(bounds: Bounds) -> list[Path]:
    """The private folders as a plain list of denials, for rules that allow no exception."""
    reachable = openings(bounds)

    def apart(path: Path) -> bool:
        return not any(opening.is_relative_to(path) for opening in reachable)

    parts = ([folder] if apart(folder) else sorted(folder.glob("*")) for folder in bounds.private)
    return [path for part in parts for path in part if apart(path)]


def controls(bounds: Bounds, names: tuple[str, ...]) -> list[Path]:
    """The settings that govern this workspace's next run, wherever their links lead."""
    paths = (
        folder / name for folder in bounds.folders for name in (*names, ".agent", ".agent/sparetime.toml")
    )
    return [real(path) for path in paths if os.path.lexists(path)]
