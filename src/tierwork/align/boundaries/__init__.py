"""Moving the model's boundaries, as corrected labels teach or to zero crossings."""
