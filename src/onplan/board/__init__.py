"""The board: a live, read-only web page on loopback."""
