"""Writing down what recordings say: short ones as turns, and long ones as lines on a timeline."""
