// The step from a heat map to oriented regions, which all localizers that end in a map share.
#pragma once

#include <array>
#include <vector>

#include "common/plane.h"

namespace edge {

using Point = std::array<double, 2>;

enum class Kind { kLinear, kMatrix, kEither };

struct Region {
  std::array<Point, 4> corners;  // clockwise; a linear code's first side crosses the bars
  bool linear;
  double score;  // 0 to 1
};

// A map and the rules for cutting it into regions.
struct HeatMap {
  Gray heat;
  Kind kind;                       // with kEither, each blob's gradients decide
  double cell_width, cell_height;  // the frame's pixels under one value of the map
  int threshold;                   // 1 to 255
  float peak_ratio;                // a blob is cut down to its parts above this share of its peak
  int min_cells;
  double min_score;
};

// Best first. Extent comes from the map, direction from the frame's gradients under it.
// The result lasts until this thread's next call.
const std::vector<Region>& find_regions(Gray frame, const std::vector<HeatMap>& maps, int limit, int threads);

}  // namespace edge
