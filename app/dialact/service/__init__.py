"""The HTTP service: a thin shell around `Classifier`. `server.serve` starts it.

In `http`, a turn goes from `connection` through `app`, `gateway` and `endpoints` to `answers`.
"""
