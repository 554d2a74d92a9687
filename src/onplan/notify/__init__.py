"""Telling the person, on the desktop or through a service. Hooks import only `sync`, and only when it is on."""
