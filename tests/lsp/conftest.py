import pytest_asyncio
from editor import started


@pytest_asyncio.fixture
async def editor(tmp_path):
    folder = tmp_path / "a földer"
    folder.mkdir()
    async with started(folder) as opened:
        yield opened
