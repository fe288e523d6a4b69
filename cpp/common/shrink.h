#pragma once

#include "common/plane.h"

namespace edge {

// Each pixel of `small`, which is no larger than `frame`, becomes the mean of the area that it covers.
void shrink(Gray frame, GrayOut small, int threads);

}  // namespace edge
