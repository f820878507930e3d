"""A workspace: immutable shards, model folders and graph snapshots, and the catalog that says which are current."""
