import pytest
import pytest_asyncio

from .driver import PLUGIN, started


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def pulling_server():
    async with started(*PLUGIN) as editor:
        yield editor


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def pushing_server():
    async with started(*PLUGIN, pull=False) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="session")
async def editor(pulling_server):
    """An editor that pulls. The server is shared, because starting one takes a second."""
    yield pulling_server
    pulling_server.reset()


@pytest_asyncio.fixture(loop_scope="session")
async def listener(pushing_server):
    """An editor that waits for what the server pushes."""
    yield pushing_server
    pushing_server.reset()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "hostlint.toml").touch()
    return tmp_path
