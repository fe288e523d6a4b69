// The size and direction of a matrix code's modules, from the spectrum of the edges in one window.
#pragma once

#include "matrix/patch.h"

namespace edge {

struct Pitch {
  Axes module;     // From the window's centre, one module each way.
  float strength;  // The weaker peak's power over that around it; noise gives up to 6.
  float merit;
};

// `window` has its origin in the middle and axes as long as its sides. It should span 5 to 28 modules, at
// any rotation. Where nothing repeats, the strength is 0.
Pitch find_pitch(Gray frame, const Axes& window);

}  // namespace edge
