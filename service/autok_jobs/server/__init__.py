"""The Redis server itself: its URL, whether it is fit for autok, and its disk."""
