"""The partitions that `auto` proposes, and how much they agree."""
