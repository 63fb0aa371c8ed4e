"""Radar pulses: simulators, front ends, methods and the pipeline."""
