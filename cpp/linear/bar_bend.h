// One profile from all the rows of a code whose bars bend, or that something crosses.
#pragma once

#include "common/plane.h"

namespace edge {

// Bands of rows are shifted onto one another, each stretch by its own amount. Each column then gets the mean
// of its middle tones, which leaves out a strap, a stroke or a spot of glare on a few of them.
void follow_bars(Gray rows, float* profile);

}  // namespace edge
