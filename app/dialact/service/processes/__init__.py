"""The worker processes, and what they report: metrics and logs."""
