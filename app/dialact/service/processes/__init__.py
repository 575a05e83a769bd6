"""The worker processes, and what they report: metrics, logs and recorded turns."""
