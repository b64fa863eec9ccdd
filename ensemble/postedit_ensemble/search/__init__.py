"""The one search engine: an int8 encoder-decoder, its caches, beam search and continuous batching."""
