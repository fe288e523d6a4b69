"""The `block-net` localizer."""

from edge.locate.published.trained.block_net import FEATURES
from tools.training.localizers.blocks import BlockRecipe

recipe = BlockRecipe(FEATURES, blocks_a_side=3, units=48)
