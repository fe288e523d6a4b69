"""The networks besides `tiny` that find codes in a whole picture."""
