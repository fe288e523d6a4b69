// From the edges of bars to a black and white row of pixels for the decoder.
#pragma once

#include <cstdint>
#include <vector>

namespace edge {

// In the edges' unit.
struct Narrow {
  float width;   // of a narrow element
  float spread;  // by which bars are too wide, and spaces too narrow
};
Narrow measure_narrow(const float* edges, int count);

struct BarRow {
  std::vector<std::uint8_t> pixels;
  std::vector<int> places;  // of each edge in `pixels`
  float narrow;             // the width of a narrow element, in the edges' unit
};

// Narrow elements get six pixels, ink spread is undone and quiet zones are added. `count` is even and at
// least 4. The result lasts until this thread's next call.
const BarRow& draw_bar_row(const float* edges, int count);

}  // namespace edge
