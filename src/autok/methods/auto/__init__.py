"""The default method, `auto`: propose many partitions, judge them, decide."""
