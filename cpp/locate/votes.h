// From the output of the `tiny` network to regions.
#pragma once

#include <vector>

#include "common/plane.h"
#include "locate/regions.h"

namespace edge {

// What one cell of 16×16 pixels says. None of it depends on which side of a code is called the first.
enum Vote {
  kCode,       // (logit + 3) / 4 that the cell lies in a code
  kBarred,     // logit / 4 that the code is linear or stacked
  kMatrix,     // logit / 4 that it is two-dimensional
  kTurn2,      // cosine and sine of twice the angle across its bars
  kTurn4 = 5,  // of four times the angle of its sides, if it has no bars
  kSize = 7,   // The logarithm of the distance to the side in direction n is size + shift·n + stretch·n²,
  kShift,      // where n is a complex number of length 1.
  kStretch = 10,
  kVoteLength = 12
};

// The network's output for one size of the frame. Each position holds four cells, in reading order.
struct VoteMap {
  Gray votes;                        // signed bytes
  double pixel_width, pixel_height;  // of the picture that the network saw, in the frame's pixels
};

struct VoteRules {
  float scale;  // A byte b stands for (b - zero) × scale.
  int zero;
  double min_score, piece_score;
  int limit;
};

// Best first. The maps come from finest to coarsest.
std::vector<Region> count_votes(const std::vector<VoteMap>& maps, const VoteRules& rules);

}  // namespace edge
