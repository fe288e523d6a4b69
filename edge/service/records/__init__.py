"""Records: one event for each object, with its named codes and a verdict."""
