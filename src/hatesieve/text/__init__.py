"""Text preparation, shared by training and scoring."""
