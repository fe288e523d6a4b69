// Small skewed windows on a frame, for the code that follows a matrix code's modules.
#pragma once

#include <cmath>

#include "common/kernel.h"

namespace edge {

// In the frame's pixels; the first pixel spans (0, 0) to (1, 1).
struct Vec {
  float x, y;

  Vec operator+(Vec other) const { return {x + other.x, y + other.y}; }
  Vec operator-(Vec other) const { return {x - other.x, y - other.y}; }
  Vec operator*(float factor) const { return {x * factor, y * factor}; }
  float cross(Vec other) const { return x * other.y - y * other.x; }
  float length() const { return std::sqrt(x * x + y * y); }
};

// A point and the steps to its neighbours.
struct Axes {
  Vec origin, across, down;

  Vec step(float u, float v) const { return across * u + down * v; }
  Vec at(float u, float v) const { return origin + step(u, v); }
};

constexpr float kPi = 3.14159265f;

struct Places {
  static constexpr int kMost = 400;
  alignas(32) float x[kMost], y[kMost];
  int count;
};

// Bilinear, with the frame's border repeated beyond it; `inside` promises that no place is near that. The
// places are spent.
void sample_places(Gray frame, Places& places, bool inside, float* tones);

// Tones at axes.at(column, row). The patch is at most Places::kMost wide, with no gap between its rows.
void sample_patch(Gray frame, const Axes& axes, Plane<float> patch);

}  // namespace edge
