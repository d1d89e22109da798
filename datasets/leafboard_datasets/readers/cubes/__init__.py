"""Hyperspectral cubes, and the samples that a mask picks from them."""
