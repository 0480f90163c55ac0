"""Building a lab and running it within limits."""
