"""Translation memory: its entries, TMX, and look-up. `store/memories.py` keeps them."""
