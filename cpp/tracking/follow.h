// Finding a label's template again in a frame.
#pragma once

#include "tracking/grid.h"

namespace edge {

// How a label looks, without the light that falls on it: tones less their local mean, scaled to a spread
// of 1.
struct Template {
  Plane<float> pattern;
  Plane<float> views;  // How many frames have shown each sample.
};

struct Match {
  Area area;
  float correlation;
  float visible;  // The share of the template's known samples that the frame shows.
};

// Searches `radius` samples around the expected area. Turn, scale and shear change only where that pays.
Match follow(const Level& level, const Template& known, Area expected, int radius);

// Averages the frame into the template. A sample with `most_views` stays as it is, unless `forgets`.
// Returns the share of the samples that have fewer.
float learn(const Level& level, const Template& known, Area area, float most_views, bool forgets);

}  // namespace edge
