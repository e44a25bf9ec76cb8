"""A stand-in for GitHub on loopback, for the real `gh`. Its repositories are bare ones in a folder.

gh speaks plain HTTP to the host `github.localhost`, and reaches this server as its proxy.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.world import git

HOST = "github.localhost"


class Refused(Exception):
    """Becomes a GraphQL error."""


class GitHub(ThreadingHTTPServer):
    """`with GitHub(world) as github:`. The method `on_NAME` answers the query of that name."""

    def __init__(self, world):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = world.folder("github")
        self.pulls = []
        proxy = f"http://127.0.0.1:{self.server_port}"
        world.env |= {"GH_HOST": HOST, "GH_TOKEN": "stand-in", "HTTP_PROXY": proxy}
        world.env["NO_PROXY"] = "127.0.0.1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def host(self, checkout, name, remote="origin"):
        """Publishes a checkout as `owner/name`, under this remote. Returns the bare repository."""
        git(self.folder, "clone", "--quiet", "--bare", checkout, f"{name}.git")
        git(checkout, "remote", "add", remote, f"http://{HOST}/{name}.git")
        git(checkout, "config", f"url.{self.folder}/.pushInsteadOf", f"http://{HOST}/")
        return self.folder / f"{name}.git"

    def on_RepositoryInfo(self, owner, name):
        about = {"id": f"{owner}/{name}", "name": name, "owner": {"login": owner}, "hasIssuesEnabled": True}
        return {"repository": about | {"defaultBranchRef": {"name": "main"}, "viewerPermission": "WRITE"}}

    def on_PullRequestForBranch(self, headRefName, **_):
        nodes = [pull for pull in self.pulls if pull["headRefName"] == headRefName]
        return {"repository": {"pullRequests": {"nodes": nodes}, "defaultBranchRef": {"name": "main"}}}

    def on_PullRequestByNumber(self, pr_number, **_):
        return {"repository": {"pullRequest": self.pulls[pr_number - 1]}}

    def on_PullRequestCreate(self, input):
        upstream, name = input["repositoryId"].split("/")
        owner, _, branch = input["headRefName"].rpartition(":")
        if not git(self.folder / (owner or upstream) / f"{name}.git", "branch", "--list", branch):
            raise Refused("Head sha can't be blank, Head ref must be a branch")
        number = len(self.pulls) + 1
        pull = input | {
            "id": str(number),
            "number": number,
            "url": f"http://{HOST}/{upstream}/{name}/pull/{number}",
            "state": "OPEN",
            "headRefName": branch,
            "isCrossRepository": bool(owner),
            "headRepositoryOwner": {"login": owner or upstream},
        }
        self.pulls.append(pull)
        return {"createPullRequest": {"pullRequest": pull}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = re.search(r"(?:query|mutation) (\w+)", request["query"])[1]
        try:
            if not (answer := getattr(self.server, f"on_{name}", None)):
                raise Refused(f"The stand-in has no answer to {request}")
            reply = {"data": answer(**request.get("variables") or {})}
        except Refused as refusal:
            reply = {"errors": [{"message": str(refusal)}]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
