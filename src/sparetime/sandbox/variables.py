"""Which environment variables are secret, and so are kept from a task."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from sparetime.sandbox.bounds import Bounds

_OURS = re.compile(
    r"SPARETIME_(DATABASE_URL|\w*(TOKEN|SECRET|PASSWORD)\w*)|TASK_QUEUE_\w+|QUEUE_WORKER_PASSWORD|DBOS_\w+"
)
_DEPLOY_KEYS = re.compile(
    r"SSH_AUTH_SOCK|SSH_AGENT_PID|"
    r"(AWS|AZURE|ARM|GOOGLE|GCP|GCLOUD|CLOUDSDK|OCI|DIGITALOCEAN|DO|HCLOUD|LINODE|CLOUDFLARE|CF|VERCEL|NETLIFY|"
    r"FLY|HEROKU|RAILWAY|GH|GITHUB|GITLAB|GL|VAULT|TF|PULUMI|DOCKER|TWINE|UV_PUBLISH|CARGO_REGISTRY)_\w+"
)
_SECRET_NAME = re.compile(
    r"TOKEN(?!IZER|S)|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|WEBHOOK|COOKIE|CONNECTION_?STRING"
    r"|(^|_)(KEY|PASS|PW|PAT|AUTH|AUTHORIZATION|BEARER|JWT|DSN|SALT|SESSION|HEADERS|CREDS)(_|$)|_PWD$"
    r"|(DATABASE|DB|POSTGRES|POSTGRESQL|MYSQL|MONGO|MONGODB|REDIS|AMQP|BROKER)_UR[LI]",
    re.IGNORECASE,
)
_LOGIN_IN_URL = re.compile(r"(?<=://)(?!git@)[^/\s@]+@")
_SECRET_VALUE = re.compile(r"-----BEGIN |(password|pwd|token|secret|sig)=", re.IGNORECASE)
_RANDOM_WORD = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}", re.IGNORECASE)
_PUBLIC_DIGEST = re.compile(
    r"SHA|COMMIT|REVISION|VERSION|HASH|FLAGS|OPTS|OPTIONS|PATH|INTEGRITY|^SPARETIME_RUN$"
)


def is_secret(name: str, value: str) -> bool:
    """Judged by the name, and by a value that holds a login or looks like a random key."""
    if _OURS.fullmatch(name) or _SECRET_NAME.search(name):
        return True
    if _LOGIN_IN_URL.search(value) or _SECRET_VALUE.search(value):
        return True
    return bool(_RANDOM_WORD.search(value)) and not _PUBLIC_DIGEST.search(name) and not os.path.exists(value)


def own_secrets(bounds: Bounds) -> list[str]:
    """Sparetime's variables, which not even the agent's program needs."""
    return list(filter(_OURS.fullmatch, bounds.env))


def is_never_passed(bounds: Bounds, name: str) -> bool:
    return bool(_OURS.fullmatch(name)) or any(fnmatchcase(name, each) for each in bounds.login_variables)


def passed(bounds: Bounds, env: Mapping[str, str]) -> dict[str, str]:
    """The part of `env` that a task's commands get."""
    return {name: value for name, value in env.items() if not _is_withheld(bounds, name, value)}


def without_logins(text: str) -> str:
    """With the user name and password taken out of each address."""
    return _LOGIN_IN_URL.sub("", text)


def _is_withheld(bounds: Bounds, name: str, value: str) -> bool:
    if is_never_passed(bounds, name):
        return True
    if any(fnmatchcase(name, pattern) for pattern in bounds.listed_variables):
        return False
    return is_secret(name, value) and not (bounds.may("run_deploy_scripts") and _DEPLOY_KEYS.fullmatch(name))
