// From the ink of a lattice's modules to a clean print for the decoder.
#pragma once

#include "common/plane.h"

namespace edge {

constexpr int kPageScale = 2, kPageMargin = 2;  // Pixels a module, and modules of paper around.
constexpr std::uint8_t kUnfixed = 128;

// Ink in any order of memory, so that a turned or mirrored symbol needs no copy.
struct Modules {
  const float* ink;
  int columns, rows;
  std::ptrdiff_t across, down;  // in elements
};

// `sharpening` is the share of its neighbours that blur is taken to have added to a module. Where a `pattern`
// is given and is not kUnfixed, it is printed in place of the ink.
void print_modules(Modules modules, bool inverted, float sharpening, const Gray* pattern, GrayOut page);

}  // namespace edge
