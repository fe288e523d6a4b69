// Follows the edges between a matrix code's modules outwards from one place, over any smooth surface.
#pragma once

#include <array>

#include "matrix/patch.h"

namespace edge {

struct LatticeRules {
  int spacing;      // Modules between the knots, where the edges are measured: 2 to 8.
  float stiffness;  // The distance in modules over which measurements are averaged.
  int passes;       // Of measurement.
};

struct Lattice {
  int columns = 0, rows = 0;  // of modules; 0 where the edges form no lattice
  std::vector<Vec> knots;     // (rows / spacing + 1) × (columns / spacing + 1) corners of modules
  std::vector<float> ink;     // For each module, about 1 if dark and -1 if light; 0 outside the frame.
};

// `module` is a place in the code with one module's sides there. The lattice covers the convex, clockwise
// `outline`, and goes beyond it while the edges continue.
Lattice fit_lattice(Gray frame, const Axes& module, const std::array<Vec, 4>& outline, LatticeRules rules);

}  // namespace edge
