"""Read documents, and work out how they differ from those that the workspace holds."""
