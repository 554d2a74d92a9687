"""The board: a live web page on loopback, on which a person looks over the work and decides."""
