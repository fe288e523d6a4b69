"""The `dct-net` localizer."""

from edge.locate.published.trained.dct_net import FEATURES
from tools.training.localizers.blocks import BlockRecipe

recipe = BlockRecipe(FEATURES, blocks_a_side=1, units=48)
