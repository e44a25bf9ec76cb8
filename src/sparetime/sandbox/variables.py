"""The environment variables that are kept from an agent."""

import re

from sparetime.sandbox.bounds import Bounds

_OURS = (
    r"SPARETIME_(DATABASE_URL|\w*(TOKEN|SECRET|PASSWORD)\w*)|TASK_QUEUE_\w+|QUEUE_WORKER_PASSWORD|DBOS_\w+"
)
_LOGIN = r"(ANTHROPIC|CLAUDE)_\w*(KEY|TOKEN|HEADERS)|AWS_BEARER_TOKEN_BEDROCK|PGPASSWORD"
_KEYS = (
    r"SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|"
    r"(AWS|AZURE|ARM|GOOGLE|GCP|GCLOUD|CLOUDSDK|OCI|DIGITALOCEAN|DO|HCLOUD|LINODE|CLOUDFLARE|CF|VERCEL|NETLIFY|"
    r"FLY|HEROKU|RAILWAY|GH|GITHUB|GITLAB|GL|VAULT|TF|PULUMI|DOCKER|TWINE|UV_PUBLISH|CARGO_REGISTRY)"
    r"_\w*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|PAT\b)\w*"
)


def own_secrets(bounds: Bounds) -> list[str]:
    """Sparetime's variables, which not even Claude Code needs."""
    return list(filter(re.compile(_OURS).fullmatch, bounds.env))


def shell_secrets(bounds: Bounds) -> list[str]:
    """The variables that a shell must not see."""
    patterns = [_OURS, _LOGIN] if bounds.may("run_deploy_scripts") else [_OURS, _LOGIN, _KEYS]
    return list(filter(re.compile("|".join(patterns)).fullmatch, bounds.env))
