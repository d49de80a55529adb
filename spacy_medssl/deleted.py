"""What Reddit leaves in place of a deleted text or author.

The readers and the components both need it, and neither should load the other.
"""

DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
