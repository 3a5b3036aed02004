"""Import a Marian model, such as OPUS-MT, into our own Transformer."""
