"""The page in a real browser. A package, so that the browser closes when these tests end."""
