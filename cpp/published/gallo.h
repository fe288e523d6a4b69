#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kGalloCell = 4;  // pixels a side of one value of the map

// Gallo and Manduchi's map: the box-filtered |Ix| - |Iy|, in gray levels, with 0 for what is negative.
void gallo_map(Gray frame, int box_radius, GrayOut heat, int threads);

}  // namespace edge
