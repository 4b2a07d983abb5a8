"""Array routines that several analyses share."""
