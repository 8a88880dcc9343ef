import sys

import pytest


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory):
    """Keeps every test, and every process that it starts, out of the user's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path_factory.mktemp("user-cache")))
        patch.delenv("HOSTLINT_CACHE_SECRET", raising=False)
        yield


@pytest.fixture(autouse=True, scope="session")
def no_active_environment(tmp_path_factory):
    """Keeps the packages that the tests need from being every test project's dependencies."""
    bare = tmp_path_factory.mktemp("bare-environment")
    (bare / "lib" / f"python{sys.version_info.major}.{sys.version_info.minor}" / "site-packages").mkdir(
        parents=True
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VIRTUAL_ENV", raising=False)
        patch.setenv("CONDA_PREFIX", str(bare))
        yield
