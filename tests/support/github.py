"""A stand-in for GitHub's REST API, for pull request 7 of org/shop.

Every request and every answer is validated against GitHub's OpenAPI description, and answers are built on its own
examples. The description does not say that a comment must lie on the diff, so that rule is written here.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import jsonschema

from tests.support.shell import git

REPOSITORY = "/repos/{owner}/{repo}"
TOKENS = {"job": "github-actions[bot]", "read-only": "github-actions[bot]", "personal": "owner"}
ACCESS = {"owner": "admin", "writer": "write", "reader": "read"}


def _type_or_null(validator, kind, instance, schema):
    if not (instance is None and schema.get("nullable")):
        yield from jsonschema.Draft4Validator.VALIDATORS["type"](validator, kind, instance, schema)


OpenApi30 = jsonschema.validators.extend(jsonschema.Draft4Validator, {"type": _type_or_null})


class GitHub(HTTPServer):
    def __init__(self, description, origin):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.description, self.origin, self.url = description, origin, f"http://127.0.0.1:{self.server_port}"
        self.comments, self.inline, self.faults = [], [], []
        self.routes = {
            ("get", "/user"): self._user,
            ("get", REPOSITORY + "/collaborators/{username}/permission"): self._permission,
            ("get", REPOSITORY + "/issues/{issue_number}/comments"): lambda *_: (200, self.comments),
            ("post", REPOSITORY + "/issues/{issue_number}/comments"): self._comment,
            ("patch", REPOSITORY + "/issues/comments/{comment_id}"): self._edit,
            ("get", REPOSITORY + "/pulls/{pull_number}/comments"): lambda *_: (200, self.inline),
            ("get", REPOSITORY + "/pulls/{pull_number}/files"): lambda *_: (200, self._files()),
            ("post", REPOSITORY + "/pulls/{pull_number}/reviews"): self._review,
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.faults, self.faults

    def say(self, login, body, inline=False, **fields):
        made = (
            self._example("pull-request-review-comment-items")[0]
            if inline
            else self._example("issue-comment")
        )
        number = len(self.comments + self.inline) + 1
        user = made["user"] | {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        # The examples' `author_association` is COLLABORATOR, which a reader has too.
        made = made | {"id": number, "node_id": f"C{number}", "user": user, "body": body} | fields
        (self.inline if inline else self.comments).append(made)
        return made

    def answer(self, method, url, token, sent):
        """The status, the body, and the address of the next page."""
        path, query = urlsplit(url).path, parse_qs(urlsplit(url).query)
        (template, found), *_ = (
            (template, found)
            for verb, template in self.routes
            if verb == method and (found := re.fullmatch(re.sub(r"{\w+}", "([^/]+)", template), path))
        )
        operation = self.description["paths"][template][method]
        assert set(query) <= {self._resolved(each)["name"] for each in operation.get("parameters", [])}
        assert template == "/user" or found.groups()[:2] == ("org", "shop")
        if method != "get":
            schema = self._validate(sent, operation["requestBody"])
            assert set(sent) <= set(schema["properties"]) and len(sent["body"]) <= 65_536
        not_for_apps = TOKENS[token].endswith("[bot]") and not operation["x-github"]["enabledForGitHubApps"]
        if not_for_apps or (token == "read-only" and method != "get"):
            return 403, {"message": "Resource not accessible by integration"}, None
        status, body = self.routes[method, template](TOKENS[token], (found.groups() or [""])[-1], sent)
        self._validate(body, self._resolved(operation["responses"][str(status)]))
        if not isinstance(body, list):
            return status, body, None
        page = int(query.get("page", [1])[0])  # one item a page, so that paging is always tried
        return status, body[page - 1 : page], page < len(body) and f"{self.url}{path}?page={page + 1}"

    def _user(self, login, *_):
        example = self._example("private-user-response-with-public-and-private-profile-information")
        return 200, example | {"login": login}

    def _permission(self, _, login, __):
        if login not in ACCESS:
            return 404, {"message": "Not Found"}
        example = self._example("repository-collaborator-permission-response-if-user-has-admin-permissions")
        role = {"role_name": ACCESS[login]}
        return 200, example | role | {"permission": ACCESS[login], "user": example["user"] | role}

    def _comment(self, login, _, sent):
        return 201, self.say(login, sent["body"])

    def _edit(self, login, number, sent):
        (comment,) = (each for each in self.comments if each["id"] == int(number))
        assert comment["user"]["login"] == login
        comment["body"] = sent["body"]
        return 200, comment

    def _files(self):
        names = git(self.origin, "diff", "--name-only", "main...topic").split()
        diffs = {name: git(self.origin, "diff", "main...topic", "--", name) for name in names}
        example = self._example("diff-entry-items")[0]
        return [
            example | {"filename": name, "patch": diff[diff.index("@@") : -1]} for name, diff in diffs.items()
        ]

    def _review(self, login, _, sent):
        assert (
            sent["event"] == "COMMENT" and sent["commit_id"] == git(self.origin, "rev-parse", "topic").strip()
        )
        patches = {file["filename"]: file["patch"] for file in self._files()}
        for comment in sent["comments"]:
            hunks = re.findall(r"^@@ \S+ \+(\d+),?(\d*) @@", patches[comment["path"]], re.M)
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            assert any(int(start) <= first <= last < int(start) + int(size or 1) for start, size in hunks)
            self.say(login, inline=True, **comment)
        return 200, self._example("pull-request-review")

    def _example(self, name):
        return self.description["components"]["examples"][name]["value"]

    def _resolved(self, part):
        if "$ref" not in part:
            return part
        _, _, group, name = part["$ref"].split("/")
        return self.description["components"][group][name]

    def _validate(self, value, described):
        schema = described["content"]["application/json"]["schema"]
        if "discriminator" in schema:
            schema = {"anyOf": schema["oneOf"]}
        OpenApi30({"allOf": [schema], "components": self.description["components"]}).validate(value)
        return schema


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        token = self.headers["Authorization"].removeprefix("Bearer ")
        try:
            status, body, more = self.server.answer(self.command.lower(), self.path, token, sent)
        except Exception as fault:
            self.server.faults.append(f"{self.command} {self.path}: {fault!r:.500}")
            status, body, more = 422, {}, None
        self.send_response(status)
        if more:
            self.send_header("Link", f'<{more}>; rel="next"')
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *_):
        pass
