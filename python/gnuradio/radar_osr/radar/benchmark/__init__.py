"""The radar paper's experiment, for any method."""
