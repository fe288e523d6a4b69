"""Following labels from frame to frame, so that each gives one event and is decoded once."""
