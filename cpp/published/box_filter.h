#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kMaxBoxRadius = 127;

// The mean over a square of 2 * radius + 1 cells, with the border repeated, for one band of a map's rows.
// A thread makes all the input rows for its band itself, so that it waits for no other.
struct BoxFilter {
  int radius;
  int begin, end;   // the band
  int top, bottom;  // the rows that it depends on

  BoxFilter(int radius, int begin, int end, int height)
      : radius(radius),
        begin(begin),
        end(end),
        top(std::max(begin - radius, 0)),
        bottom(std::min(end + radius, height)) {}

  // From the rows [top, bottom) alone, into the band's place in the whole map.
  void apply(Gray rows, GrayOut map) const;
};

}  // namespace edge
