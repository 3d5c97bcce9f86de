"""What the solver is asked (goals), what it finds (candidates), and why that holds (a tree of steps)."""
