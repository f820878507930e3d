"""Each stage applied to a workspace: what it reads, what it writes, and when its output can be used again."""
