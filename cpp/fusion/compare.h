// How well a new frame agrees with a label's gathered tones, block by block.
#pragma once

#include "fusion/align.h"

namespace edge {

// Variances are taken within each block, so that a change of light is no disagreement.
struct BlockComparison {
  float weight;  // The mean of the lesser of the two weights.
  float misfit;  // The variance of the new tones less gain × the known ones.
  float known_detail, new_detail;
};

// `blocks` has one entry for each `side` × `side` cells, with those that the border cuts.
void compare_blocks(Tones known, Tones known_weights, Tones tones, Tones weights, float gain, int side,
                    Plane<BlockComparison> blocks);

}  // namespace edge
