"""The methods of Bodnár's thesis that measure each tile by a formula."""
