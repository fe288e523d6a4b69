// The input of the `tiny` network: sixteen bytes that sum up each 8×8 pixels.
#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kTextureCell = 4;                  // pixels a side
constexpr int kTextureBlock = 2 * kTextureCell;  // Four cells make one position of the network's input.
constexpr int kTextureChannels = 16;

// A block's signed bytes are made from the differences between neighbouring pixels, in four directions:
//    0-3  the logarithm of each cell's brightness, in reading order
//    4-7  the logarithm of each cell's differences
//   8, 9  how the cells' edges lean, like the cosine and sine of twice their angle, as bars agree on
// 10, 11  the same for four times their angle, as a grid agrees on
//     12  how much each cell's edges lean at all
//     13  the share of the diagonal differences
//     14  where the mean lies between the darkest and the brightest pixel: print is mostly paper, codes are
//     not 15  how many edges there are, whatever their contrast
// Blocks beyond the frame are all 0. `means` is the frame at a quarter of its size.
void describe_texture(Gray frame, GrayOut texture, GrayOut means, int threads);

}  // namespace edge
