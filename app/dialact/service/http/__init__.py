"""From a connection to an answer: limits, routes, and the documents that describe them."""
