"""`auto`: kernel discriminants on many views of the spectra, weighted on held-out groups."""
