"""Train the networks on the workspace, and apply them to its sentences."""
