// One region for each code, where passes at several sizes have each found it or a part of it.
#pragma once

#include <vector>

#include "locate/regions.h"

namespace edge {

struct Candidate {
  Region region;        // convex
  int pass;             // 0 is the finest
  float shortest_side;  // in the pixels that its pass saw
};

// Best first.
std::vector<Region> settle_rivals(std::vector<Candidate> candidates, double min_score, int limit);

}  // namespace edge
