"""Names the user's cache folder, which holds what must not come from a checkout or is shared by projects."""

import os


def user_cache_folder() -> str:
    """Returns the folder's absolute path. It may not exist yet."""
    if chosen := os.environ.get("HOSTLINT_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    from platformdirs import user_cache_dir

    return user_cache_dir("hostlint", appauthor=False)
