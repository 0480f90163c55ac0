"""The labs as files: finding them, and generating what derives from the solutions."""
