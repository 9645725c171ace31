"""One module for each export target. Each defines `TARGET`."""
