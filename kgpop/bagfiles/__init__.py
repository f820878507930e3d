"""Train and evaluate extractors on bag files, the form in which research data sets come. No workspace is involved."""
