// Local binary patterns, and a boosted cascade of look-up tables over them.
#pragma once

#include <array>
#include <vector>

#include "common/plane.h"

namespace edge {

// For each pixel, a bit for each of the eight pixels `distance` away that is clearly brighter. 0 at the
// border.
void lbp_codes(Gray means, int distance, GrayOut codes);

struct Cascade {
  int features;
  const std::int32_t* places;      // plane, row and column of each feature
  const std::int16_t* votes;       // 256 for each feature
  const std::int32_t* thresholds;  // the least sum of votes after each feature
};

// Left and top of the windows that pass. `planes` holds planes of `height` rows, one below the other.
std::vector<std::array<int, 2>> run_cascade(Gray planes, int height, int window, int stride,
                                            const Cascade& cascade);

}  // namespace edge
