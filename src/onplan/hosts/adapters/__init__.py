"""Translations between each host's payloads and the neutral event. They hold no rules."""
