// What has changed in a scene, and where it has fine detail.
#pragma once

#include "common/kernel.h"

namespace edge {

struct Change {
  int cells;  // How many differ from their reference by more than the threshold.
  float
      quiet_step;  // The mean difference in the quietest quarter of the rows: noise, unless all of it moves.
};
Change measure_change(Gray now, Gray reference, int threshold);

// A cell that differs becomes its own reference, at age 0. The others grow a frame older, up to 255.
// `lit_ages` also grow through changes between bright tones, as all do under glare.
void age_cells(Gray now, GrayOut reference, GrayOut ages, GrayOut lit_ages, int threshold);

// For each 8×8 pixels, the mean step between neighbours, less what a single edge or a slope accounts for.
void measure_detail(Gray plane, GrayOut detail);

}  // namespace edge
