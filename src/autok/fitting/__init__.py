"""Search the rows at hand, and make a result and a model of what is found."""
