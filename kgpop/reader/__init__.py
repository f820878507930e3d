"""The pretrained encoder: word vectors for IKSA, and the second look at plausible pairs."""
