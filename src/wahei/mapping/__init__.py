"""Linear maps between two vector spaces, composed of initializers, learners and solvers."""
