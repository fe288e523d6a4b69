// How dark each module of a lattice is, whatever the light on it.
#pragma once

#include "matrix/patch.h"

namespace edge {

// `knots` are the corners of every `spacing`th module, with at most Places::kMost modules in a row. The
// result is Lattice::ink.
std::vector<float> read_ink(Gray frame, Plane<const Vec> knots, int spacing);

}  // namespace edge
