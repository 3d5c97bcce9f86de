"""The expression graph, its algebra and its evaluators."""
