// Whether a label still shows the same modules, which is far cheaper to tell than its value.
#pragma once

#include "tracking/grid.h"

namespace edge {

// Samples the area. For bars, `print` has one row, which averages three lines across them.
// Returns the mean step between neighbouring samples, in gray levels: it falls with blur, glare and cover.
float take_fingerprint(const Level& level, Area area, Plane<int16_t> print);

// Shares of the blocks that had contrast. The rest are out of view, hidden or blurred.
struct Likeness {
  float same, different;
};
Likeness compare_fingerprints(Plane<const int16_t> was, Plane<const int16_t> now);

}  // namespace edge
