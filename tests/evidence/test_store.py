"""The store of snapshots: amending a listing, and remembering git's index."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.evidence.snapshots import snapshots as taking
from onplan.evidence.snapshots.listings import Listings
from tests.evidence.trees import snapshots_of

paths = st.integers(0, 600).map(lambda number: b"%d" % number)


@settings(deadline=None, max_examples=40)
@given(st.integers(0, 500), st.dictionaries(paths, st.sampled_from([b"", b"100644 b"])), st.integers(0, 500))
def test_an_amended_listing_equals_one_that_is_kept_whole(size, changes, lost):
    listing = {b"%d" % number: b"100644 a" for number in range(size)}
    changes |= dict.fromkeys(sorted(listing)[lost : lost + 70], b"")
    with tempfile.TemporaryDirectory() as folder:
        listings = Listings(folder)
        amended = listings.amend(listings.keep(listing), changes)
        assert listings.whole(amended) == {path: entry for path, entry in (listing | changes).items() if entry}
        assert amended == listings.keep(listings.whole(amended))


def test_the_index_is_read_again_only_once_it_has_changed_or_its_listing_is_lost(scratch, snapshots, monkeypatch):
    reads, read_index = [], taking.read_index
    monkeypatch.setattr(taking, "read_index", lambda *given: reads.append(1) or read_index(*given))
    monkeypatch.setattr(taking, "is_settled", lambda *_: True)
    first = snapshots.take()
    second = scratch.write({"a.txt": "new\n"}) and snapshots.take()
    assert (len(reads), first != second) == (1, True)
    scratch.sh("git add a.txt")
    assert (snapshots.take(), len(reads)) == (second, 2)
    shutil.rmtree(Path(snapshots.store, "listings"))
    fresh = snapshots_of(scratch)
    assert (fresh.take(), fresh.code(second).read(["a.txt"])) == (second, {"a.txt": b"new\n"})


def test_a_store_whose_listings_were_all_emptied_heals_at_once(scratch, snapshots):
    scratch.write({f"many/{number}": "" for number in range(1500)}).commit()
    first = snapshots.take()
    for path in Path(snapshots.store, "listings").iterdir():
        path.write_bytes(b"")
    assert snapshots_of(scratch.write({"many/7": "x", "many/900": "x"})).take() != first
