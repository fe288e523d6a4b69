// Samples of a frame on a grid that is fixed to a label.
#pragma once

#include <complex>

#include "common/kernel.h"

namespace edge {

using Place = std::complex<float>;

// A parallelogram in the frame's pixels: its centre and its two sides.
struct Area {
  Place centre, across, down;
};

// A level of the frame's pyramid. Level 1 averages 2×2 pixels, and each later one keeps every other pixel.
struct Level {
  Gray plane;
  int number;
  // For each cell of 4×4 of the frame's pixels, the frames since it changed. From `fixture_age` on, the cell
  // holds something that stands still in front of the label. No cell does if that is above 255.
  Gray ages;
  int fixture_age;
};

constexpr int kToneUnit = 16;  // Samples are in sixteenths of a gray level.
constexpr int16_t kUnseen = -1;

// Fills `tones` from a grid that spans the parallelogram. Outside the frame and behind fixtures, kUnseen.
void sample_grid(const Level& level, Area area, Plane<int16_t> tones);

}  // namespace edge
