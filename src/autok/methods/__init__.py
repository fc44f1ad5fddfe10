"""The k-means family, mixtures, spectral, linkage and density methods."""
