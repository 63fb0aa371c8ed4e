"""Ideal pulses of each radar class, and the tolerances that bound the classes."""
