"""The symbol writer, under the name that the manual shows beside `draw_label`."""

from edge.symbols import make_symbol

__all__ = ["make_symbol"]
