import pytest

from onplan.ops.audit import audit


@pytest.fixture
def read(scratch):
    """Commits one set of files, writes another over it, and reads the change. None deletes a file."""

    def read(before, after):
        scratch.write(before).commit()
        scratch.write({path: text for path, text in after.items() if text is not None})
        for path in (path for path, text in after.items() if text is None):
            (scratch.root / path).unlink()
        return audit(str(scratch.root))

    return read
