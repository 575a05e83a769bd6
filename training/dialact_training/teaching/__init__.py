"""All that makes more examples than the user gave."""
