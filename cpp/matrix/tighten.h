// Fits a rough outline to the direction and extent of a matrix code's edges, where no lattice is found.
#pragma once

#include "matrix/patch.h"

namespace edge {

struct Tightened {
  Axes outline;  // The centre and the sides.
  float across;  // The share of the edges' energy that runs across: about 0.5, or far from it in PDF417.
};

// `outline` has its origin in the middle and axes as long as its sides.
Tightened tighten(Gray frame, const Axes& outline);

}  // namespace edge
