"""Signs a project's cache with the user's secret, so that one that arrives with a checkout is ignored."""

import hmac
import os

from hostlint.files import write_atomically
from hostlint.source.discover import folders_up
from hostlint.user_cache import user_cache_folder

_SECRET_BYTES = 32


def signature(secret: bytes, body: bytes) -> bytes:
    return hmac.new(secret, body, "sha256").hexdigest().encode()


def user_secret(root: str) -> bytes | None:
    """Returns the secret for the project at `root`, made on first use; None if it has no safe place."""
    if given := os.environ.get("HOSTLINT_CACHE_SECRET"):
        return os.fsencode(given)
    path = os.path.join(user_cache_folder(), "secret")
    if _may_come_with_checkout(path, root):
        return None
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(path, os.O_RDONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "rb") as file:
            secret = file.read()
        if len(secret) != _SECRET_BYTES:
            secret = os.urandom(_SECRET_BYTES)
            write_atomically(path, secret)
    except OSError:
        return None
    return secret


def _may_come_with_checkout(path: str, root: str) -> bool:
    """Returns whether a path leads into or through the project's repository or, without one, the project."""
    repositories = (folder for folder in folders_up(root) if os.path.exists(os.path.join(folder, ".git")))
    checkout = os.path.realpath(next(repositories, root))
    steps = (os.path.realpath(step) for step in folders_up(path))
    return any(checkout in folders_up(step) for step in steps)
