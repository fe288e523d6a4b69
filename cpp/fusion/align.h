// Where a label's gathered tones lie in a new picture, to a fraction of a pixel.
#pragma once

#include <array>

#include "common/plane.h"

namespace edge {

using Tones = Plane<const float>;
// Rows of a 2×3 matrix, between pixels' centres.
using Affine = std::array<float, 6>;

struct Alignment {
  Affine to_picture;
  float correlation;
  float gain, offset;  // The picture is about gain × tones + offset.
};

// Searches `radius` pixels around `guess` for the shift, and then refines shift, turn, scale and shear.
// `clear` says from 0 to 255 how far each pixel of the picture can be believed.
Alignment align(Tones tones, Tones weights, Gray picture, Gray clear, Affine guess, int radius);

}  // namespace edge
