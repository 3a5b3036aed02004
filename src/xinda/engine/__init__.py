"""The runtime: model folders, vocabulary, slots, search and ONNX Runtime."""
