"""Compare classifier families on labelled spectra and leaf photographs.

>>> import leafboard
>>> result = leafboard.compare("indian-pines", models=["lda", "svm"], progress=False)
>>> sorted(result.leaderboard["candidate"])
['lda', 'svm']
"""

import lazy_loader

# The names are in `__init__.pyi`. Each is imported on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
