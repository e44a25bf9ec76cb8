"""Getting one notification to the user: on the desktop, and through apprise to anywhere else."""

import html
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

TIME_LIMIT = 20.0

_BAD_URL = 3
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def deliver(
    title: str, body: str, urls: Sequence[str], desktop: bool, limit: float = TIME_LIMIT
) -> list[str]:
    """Send everywhere at once, within `limit` seconds. Returns what went wrong, fit for a log."""
    title, body = _plain(title, 200), _plain(body, 4000)
    with ThreadPoolExecutor(len(urls) + 1) as pool:
        jobs = [pool.submit(_to_url, number, url, title, body, limit) for number, url in enumerate(urls, 1)]
        if desktop:
            jobs.append(pool.submit(_to_desktop, title, body, limit))
    return [problem for job in jobs if (problem := job.result())]


def _to_desktop(title: str, body: str, limit: float) -> str | None:
    if shutil.which("osascript"):
        command = ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    elif shutil.which("notify-send"):
        # notify-send reads backslash escapes in the body, and the desktop reads markup.
        escaped = html.escape(body, quote=False).replace("\\", "\\\\")
        command = ["notify-send", "--app-name=Sparetime", "--", title or "Sparetime", escaped]
    else:
        return "Desktop notifications need notify-send. Install libnotify, or turn them off."
    outcome = _run(command, "", limit)
    if outcome == 0:
        return None
    why = outcome if isinstance(outcome, str) else f"ended with exit code {outcome}"
    return f"{command[0]} {why}. Check that a desktop session is open, or turn desktop notifications off."


def _to_url(number: int, url: str, title: str, body: str, limit: float) -> str | None:
    """In a child, which can be ended on time, and whose logs and errors may quote the URL unseen."""
    outcome = _run([sys.executable, "-P", "-m", __name__], json.dumps([url, title, body]), limit)
    if outcome == 0:
        return None
    # Any part after the scheme may be the secret.
    scheme = re.match(r"([a-zA-Z0-9]{1,20})://", url)
    name = f"Notification URL {number}" + (f" ({scheme[1]})" if scheme else "")
    if outcome == _BAD_URL:
        return f"{name} is not one that apprise understands. Correct it in the configuration."
    why = outcome if isinstance(outcome, str) else "did not take the message"
    return f"{name} {why}. Try it with `apprise -vv -b test URL`."


def _run(command: list[str], stdin: str, limit: float) -> int | str:
    """The exit code, or why there is none."""
    quiet = subprocess.DEVNULL
    try:
        return subprocess.run(
            command, input=stdin.encode(), stdout=quiet, stderr=quiet, timeout=limit
        ).returncode
    except subprocess.TimeoutExpired:
        return f"gave no answer in {limit:g} s"
    except (OSError, ValueError) as error:
        return f"could not be tried ({error})"


def _plain(text: str, length: int) -> str:
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "", text)
    return text if len(text) <= length else text[: length - 1] + "…"


def _send(url: str, title: str, body: str) -> int:
    import apprise

    sender = apprise.Apprise()
    if not sender.add(url):
        return _BAD_URL
    return 0 if sender.notify(title=title, body=body or title, body_format=apprise.NotifyFormat.TEXT) else 1


if __name__ == "__main__":
    sys.exit(_send(*json.load(sys.stdin)))
