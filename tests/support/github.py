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
        self.pulls, self.issues = [], []
        self.refusal, self.answers_left = None, float("inf")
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

    def open_issue(self, title, body="", labels=(), comments=()):
        number, author = len(self.issues) + 1, {"login": "visitor"}
        said = [{"author": author, "authorAssociation": "NONE", "body": text} for text in comments]
        issue = {"id": str(number), "number": number, "title": title, "body": body, "state": "OPEN"}
        self.issues.append(issue | {"author": author, "labels": labels, "comments": said})

    def refuse(self, status, message, after=0):
        """Answers so many more requests, and then each with this error."""
        self.refusal, self.answers_left = (status, {"message": message}), after

    def on_IssueByNumber(self, owner, repo, number):
        if number > len(self.issues):
            raise Refused(f"Could not resolve to an issue or pull request with the number of {number}.")
        return {
            "repository": {"hasIssuesEnabled": True, "issue": _shown(self.issues[number - 1], owner, repo)}
        }

    def on_IssueSearch(self, owner, repo, query, limit, after=None, **_):
        label = re.search(r"label:(\S+)", query)[1]
        found = [_shown(issue, owner, repo) for issue in reversed(self.issues) if label in issue["labels"]]
        page = _page(found, after, limit) | {"issueCount": len(found)}
        return {"repository": {"hasIssuesEnabled": True}, "search": page}

    def on_CommentsForIssue(self, id, endCursor):
        return {"node": {"comments": _page(self.issues[int(id) - 1]["comments"], endCursor)}}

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


def _shown(issue, owner, repo):
    url = f"http://{HOST}/{owner}/{repo}/issues/{issue['number']}"
    return issue | {"url": url, "labels": None, "comments": _page(issue["comments"], None)}


def _page(nodes, after, size=100):
    start = int(after or 0)
    more = {"hasNextPage": start + size < len(nodes), "endCursor": str(start + size)}
    return {"nodes": nodes[start : start + size], "pageInfo": more}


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
        self.server.answers_left -= 1
        status, reply = self.server.refusal if self.server.answers_left < 0 else (200, reply)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
