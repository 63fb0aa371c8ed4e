"""Shortwave data waveforms: simulators, front ends, methods and the pipeline."""
