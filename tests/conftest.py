import pytest

from double.rig import Rig


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """A folder to work in, with the double for a GPU. No test may leave a process or a temporary file behind."""
    rig = Rig(tmp_path, monkeypatch)
    yield rig
    rig.stop()
    rig.wait_until(lambda: not rig.processes())
    assert list(rig.temporary.iterdir()) == []
