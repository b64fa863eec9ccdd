"""ONNX graphs, written straight from the weights."""
