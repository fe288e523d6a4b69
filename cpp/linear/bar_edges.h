// From a profile across a linear code to the edges of its bars.
#pragma once

#include <vector>

namespace edge {

// Where each bar begins and ends, to a fraction of a sample; sample i spans i to i + 1. Swings under a
// tenth of the contrast between `first` and `end` are noise. The result lasts until this thread's next call.
const std::vector<float>& bar_edges(const float* profile, int length, int first, int end);

}  // namespace edge
