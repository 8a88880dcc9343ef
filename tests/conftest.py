import pytest


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory):
    """Keeps every test, and every process that it starts, out of the user's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path_factory.mktemp("user-cache")))
        patch.delenv("HOSTLINT_CACHE_SECRET", raising=False)
        yield
