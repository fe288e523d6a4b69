"""Following codes from frame to frame, so that each showing is one event and is decoded once."""
