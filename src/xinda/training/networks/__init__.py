"""Each network is written once, with a training pass and a decoding step."""
