"""Linear classifiers that need neither Keras nor JAX."""
