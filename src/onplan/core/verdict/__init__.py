"""The one owner of verified, checked, fresh, waived and owed. `judge.py` is the way in."""
