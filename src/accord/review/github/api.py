"""The few calls of GitHub's REST API that the Action makes."""

import os
from collections.abc import Iterator
from functools import cache, cached_property
from urllib.parse import quote

import httpx2

from accord.domain.base import Json


class PullRequest:
    """Its methods raise `httpx2.HTTPError`."""

    def __init__(self, number: int, token: str) -> None:
        self.number, self.repository = number, os.environ["GITHUB_REPOSITORY"]
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
        self._client = httpx2.Client(base_url=os.environ["GITHUB_API_URL"], headers=headers, timeout=30)
        self._top = f"/repos/{self.repository}"
        self.may_write = cache(self._may_write)

    @cached_property
    def comments(self) -> list[Json]:
        return list(self._pages(f"{self._top}/issues/{self.number}/comments"))

    @cached_property
    def inline_comments(self) -> list[Json]:
        return list(self._pages(f"{self._top}/pulls/{self.number}/comments"))

    def files(self) -> list[Json]:
        return list(self._pages(f"{self._top}/pulls/{self.number}/files"))

    def is_ours(self, comment: Json) -> bool:
        """Anyone can type a marker, so the author counts too."""
        user = comment["user"] or {}
        return bool(user.get("login") == self._login if self._login else user.get("type") == "Bot")

    def comment(self, body: str, earlier: Json | None) -> None:
        if earlier:
            self._client.patch(
                f"{self._top}/issues/comments/{earlier['id']}", json={"body": body}
            ).raise_for_status()
        else:
            self._client.post(
                f"{self._top}/issues/{self.number}/comments", json={"body": body}
            ).raise_for_status()

    def review(self, commit: str, body: str, comments: list[Json]) -> None:
        """All the inline comments at once, so that people get one notification."""
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments}
        self._client.post(f"{self._top}/pulls/{self.number}/reviews", json=review).raise_for_status()

    @cached_property
    def _login(self) -> str | None:
        """A person's token has a login. A job's or an app's is refused here, and writes as a bot."""
        answer = self._client.get("/user")
        return (
            None
            if answer.status_code == httpx2.codes.FORBIDDEN
            else answer.raise_for_status().json()["login"]
        )

    def _may_write(self, login: str) -> bool:
        """A comment's `author_association` would not do: a member or a collaborator may only be able to read."""
        answer = self._client.get(f"{self._top}/collaborators/{quote(login, safe='')}/permission")
        if answer.status_code == httpx2.codes.NOT_FOUND:
            return False
        return answer.raise_for_status().json()["permission"] in ("admin", "write")

    def _pages(self, path: str) -> Iterator[Json]:
        url: str | None = f"{path}?per_page=100"
        while url:
            page = self._client.get(url).raise_for_status()
            yield from page.json()
            url = page.links.get("next", {}).get("url")
