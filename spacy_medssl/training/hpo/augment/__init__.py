"""The three augmentations of Zhang et al. 2021, each a step that writes a file."""
