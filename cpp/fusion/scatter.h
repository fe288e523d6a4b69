// A picture's pixels, each put where it fell on a label, without the blur that resampling would add.
#pragma once

#include "fusion/align.h"

namespace edge {

// Adds each pixel to the running mean of the nearest cell of `tones` and `weights`. Its own weight is in
// `trust`, a grid whose cells each span a whole number of theirs.
void scatter(Gray picture, Affine to_cells, Tones trust, Plane<float> tones, Plane<float> weights);

}  // namespace edge
