"""The established classifiers, which need neither Keras nor JAX."""
