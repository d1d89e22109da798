"""Photographs as what each model takes: pooled features, feature maps or images."""
