"""What is served for reading: the try-it page, the OpenAPI document, and its page."""
