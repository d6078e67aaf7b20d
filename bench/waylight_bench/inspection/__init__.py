"""What a navigation model has learnt: its goal-direction neurons, and where it looks."""
