"""The sample that `auto` searches, in each scaling that is worth trying."""
