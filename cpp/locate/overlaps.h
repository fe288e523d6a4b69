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

// Best first. Linear candidates of at least `piece_score` are joined where they lie end to end.
std::vector<Region> suppress_overlaps(std::vector<Candidate> candidates, double min_score, double piece_score,
                                      int limit);

}  // namespace edge
