"""Multilayer perceptrons whose structure a metaheuristic chooses."""
