"""Turning runs into verdicts and marks."""
