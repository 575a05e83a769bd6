"""The HTTP service: a thin shell around `Classifier`. `server.serve` starts it."""
