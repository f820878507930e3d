"""Turn linked sentences into the arrays and labelled bags that the networks read."""
