"""Published methods, for comparison with `tiny`."""
