"""One module or package for each annotation format. Each defines `FORMAT`, and the registry finds it."""
