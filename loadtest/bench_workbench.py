from loadtest.bench.page import chromium, chromium_path, long_document

__all__ = ["chromium", "chromium_path", "long_document"]
