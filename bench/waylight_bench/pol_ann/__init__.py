"""The POL-ANN paper (Wang, Gao and Roberts, Optics Express, 2019), reproduced."""
