"""The parts of bench/run. Each prints its figures and returns its rows of the targets."""
