"""The checker, an entailment model, and its deputy. They tell whether a sentence states a triple."""
