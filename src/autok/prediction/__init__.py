"""What a model says of new rows beside their labels: how sure it is, and whether the rows have drifted."""
