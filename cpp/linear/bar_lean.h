// The direction of the bars in a region.
#pragma once

#include <complex>

#include "common/plane.h"

namespace edge {

struct Lean {
  float lean;    // How far the middle bar moves across for each pixel along it.
  float fan;     // How much more the last bar leans than the first.
  float facing;  // The share of the area with clear edges that stand across the scan.
};

// From the gradients of the frame itself, so that any first guess at the parallelogram will do.
Lean measure_lean(Gray frame, std::complex<float> centre, std::complex<float> across,
                  std::complex<float> down);

// From the bars' drift from row to row, which is finer. `tones` are nearly upright bars in a multiple of 12
// rows, and `column_width` is in heights of the whole.
Lean measure_drift(Gray tones, float column_width);

}  // namespace edge
