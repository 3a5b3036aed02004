"""Plain text: protected spans, sentences, numbers and Chinese typography."""
