"""The methods of Bodnár's thesis that are trained."""
