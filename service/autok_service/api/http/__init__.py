"""What every route shares: the middleware, access, errors, and the form of the answers."""
