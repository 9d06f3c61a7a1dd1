"""Dictionary induction."""
