"""Reading a pull request through the user's own `gh`."""

from urllib.parse import urlsplit

from accord.domain.errors import Refused
from accord.git import changes
from accord.git.overlay import Overlay
from accord.git.revisions import commit_named, fork_point
from accord.process.gh import gh, gh_json

_FIELDS = ("title", "body", "baseRefOid", "headRefOid")


def pull_url(target: str) -> str | None:
    """The address of the pull request, if `target` is one of any of its pages."""
    if not target.startswith(("https://", "http://")):
        return None
    try:
        parts = urlsplit(target)
        match parts.path.split("/"):
            case ["", owner, name, "pull", number, *_] if number.isdigit():
                return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{owner}/{name}/pull/{number}"
    except ValueError:
        pass
    raise Refused("That is not the address of a pull request, such as https://github.com/OWNER/REPO/pull/1.")


def read_pull(repository: Overlay | None, url: str) -> changes.Read:
    """Nothing is fetched into the user's repository. The seats can open files if it has either end already."""
    pull = gh_json("pr", "view", url, "--json", ",".join(_FIELDS))
    title, body, base, head = (str((isinstance(pull, dict) and pull.get(name)) or "") for name in _FIELDS)
    purpose = f"{title}\n\n{body}".strip()
    here = [
        end for end in (head, base) if repository and end.isalnum() and commit_named(repository.root, end)
    ]
    if repository and len(here) == 2 and fork_point(repository.root, base, head):
        read = changes.read_commits(repository, f"{base}...{head}", purpose)
    else:
        patch = gh("pr", "diff", url, "--color", "never")
        read = changes.read_patch(repository if here else None, patch, url, purpose, next(iter(here), None))
    read.change.source = f"{url} at {head[:10]}"
    return read
