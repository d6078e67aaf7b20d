"""The navigation-net paper (Goldshtein, Akrish, Giryes and Yovel, 2022) and our field network, in simulation."""
