"""What the HPO annotator is trained on and measured against."""
