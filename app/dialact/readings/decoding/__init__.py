"""From the spans of each hypothesis to ranked readings: pooling, and joint decoding."""
