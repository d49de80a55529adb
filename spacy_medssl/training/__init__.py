"""Everything that is needed only to train."""
