"""Files in S3-compatible buckets and local folders, through Arrow's file systems."""
