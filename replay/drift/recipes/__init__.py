"""Choose recipes, say what they will run, and run them again."""
