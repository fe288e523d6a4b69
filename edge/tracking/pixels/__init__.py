"""What the tracker measures in frames: change, darkness, and how a label looks."""
