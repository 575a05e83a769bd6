"""The HTTP service: a thin shell around `Classifier`. `server.serve` starts it.

A turn goes from `http.connection` through `http.gateway` and `http.endpoints` to `http.answers`.
"""
