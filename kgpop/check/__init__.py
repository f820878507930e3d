"""The checker: a pretrained entailment model, which tells whether a sentence states a triple. A KB cannot tell that."""
