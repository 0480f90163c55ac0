"""Finds code that was copied, whatever its names, order and layout. It knows no class run."""
