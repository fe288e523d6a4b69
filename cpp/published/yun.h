#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kYunCell = 4;  // pixels a side of one value of the map

struct YunRules {
  int magnitude;      // the least |Ix| + |Iy| that votes, in gray levels a pixel
  float principal;    // an orientation counts if the frame has this share of its commonest one's votes
  float max_entropy;  // the share of a patch's votes that may fall outside its own orientation
  float min_votes;    // the share of a patch's pixels that must vote for it
  int box_radius;
};

// Yun and Kim's box-filtered saliency map.
void yun_map(Gray frame, const YunRules& rules, GrayOut heat, int threads);

}  // namespace edge
