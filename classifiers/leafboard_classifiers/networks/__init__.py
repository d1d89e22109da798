"""Keras 3 networks on JAX. The estimators import neither until they fit or predict."""
