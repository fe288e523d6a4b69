// Sums along and across a strip in which the bars stand upright. A slope is the change in tone across them.
#pragma once

#include <array>
#include <vector>

#include "common/plane.h"

namespace edge {

// The means of `count` equal bands of rows. The result lasts until this thread's next call.
Plane<const float> average_bands(Gray tones, int count);

// The mean of the rows, dark on light. Only the columns from `first` to `end` are seen; the others get the
// tone of the paper nearby.
void band_profile(Gray band, bool inverted, int first, int end, float* profile);

struct RowSlopes {
  std::array<std::vector<int>, 3> thirds;  // For each third of the length, each row's sum of absolute slopes.
  std::vector<float> energy;               // of each row
  std::vector<float> likeness;             // of each row to the next: 1 if it continues the same bars
};
RowSlopes row_slopes(Gray tones);

// Writes each column's edge strength, and returns the share of the contrast between `first` and `end` that
// runs along the bars. Neighbouring bands are multiplied, so that print and noise, which differ, cancel.
float column_slopes(Gray tones, int first, int end, float* strength);

}  // namespace edge
