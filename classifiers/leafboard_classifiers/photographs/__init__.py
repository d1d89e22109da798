"""Pretrained backbones, and PND-Net on top of them."""
