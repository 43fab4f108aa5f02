"""What people decided about records, and the entities that follow from it."""
