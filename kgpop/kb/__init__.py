"""Read the seed KB into tables."""
