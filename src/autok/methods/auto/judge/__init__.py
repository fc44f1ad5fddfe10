"""The features of each candidate, and the network that ranks candidates by them."""
