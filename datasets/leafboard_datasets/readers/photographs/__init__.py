"""Photographs: checked and fingerprinted once, and decoded again whenever they are needed."""
