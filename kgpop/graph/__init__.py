"""The published graph: write it, query it, explain it and export it."""
