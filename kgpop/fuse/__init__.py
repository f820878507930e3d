"""Pool bags, and fuse every sign of a triple into a calibrated confidence."""
