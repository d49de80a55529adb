"""Train, study and pre-train the post classifier."""
