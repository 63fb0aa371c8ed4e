"""Simulated pulses, to train and test recognizers."""
