"""What a result says of each cluster."""
