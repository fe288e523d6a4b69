// Finding a label's stencil again in a frame.
#pragma once

#include "tracking/grid.h"

namespace edge {

// How a label looks, without the light that falls on it: tones less their local mean, scaled to a spread
// of 1.
struct Stencil {
  Plane<float> pattern;
  Plane<float> views;  // How many frames have shown each sample.
};

struct Match {
  Area area;
  float correlation;
  float visible;  // The share of the stencil's known samples that the frame shows.
};

// Searches `radius` samples around the expected area. Turn, scale and shear change only where that pays.
Match follow(const Level& level, const Stencil& known, Area expected, int radius);

// Averages the frame into the stencil. A sample with `most_views` stays as it is, unless `forgets`.
// Returns the share of the samples that have fewer.
float learn(const Level& level, const Stencil& known, Area area, float most_views, bool forgets);

}  // namespace edge
