"""MLNRNN (IKSA, MOMIL, CCL) and the RL selector. `docs/models.md` says how each gap in the papers is read."""
