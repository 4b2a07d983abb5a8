"""Make, read and pool models. Their format is in the core."""
