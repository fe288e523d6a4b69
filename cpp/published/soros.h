#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kSorosCell = 4;  // pixels a side of one value of the maps

// Sörös and Flörkemeier's two saliency maps. Gradients well below `contrast` gray levels count as flat.
void soros_maps(Gray frame, int box_radius, float contrast, GrayOut linear, GrayOut matrix, int threads);

}  // namespace edge
