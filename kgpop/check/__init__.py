"""The checker and the teacher: entailment models, which tell whether a sentence states a triple. A KB cannot."""
