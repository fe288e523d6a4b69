// Where a QR Code or a Data Matrix lies in a lattice of modules, from its finder and timing patterns.
#pragma once

#include "common/kernel.h"

namespace edge {

struct Placement {
  bool qr;        // or Data Matrix
  bool inverted;  // light on dark
  // The module in the corner between the two arms (QR Code: top left; Data Matrix: bottom left), the
  // directions of the arms as 1 or -1, and their lengths.
  int x, y, step_x, step_y, columns, rows;
  float match;  // Mean agreement with the patterns, up to 1.

  float evidence;  // In deviations of what chance would give.
};

// The best agreement anywhere with a QR Code's finder or an Aztec code's bullseye, if dark and if light.
std::pair<float, float> match_rings(Plane<const float> ink);

// The likeliest, best first. Each row of `sizes` has columns and rows that a Data Matrix may have.
std::vector<Placement> find_symbols(Plane<const float> ink, Gray sizes);

}  // namespace edge
