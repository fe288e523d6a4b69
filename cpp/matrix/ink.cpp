#include "matrix/ink.h"

namespace edge {
namespace hot {

// Weights 1, 2, 1 each way, `passes` times. The first and last row and column stay as they are.
EDGE_KERNEL void blur_modules(std::vector<float>& values, int width, int passes) {
  const int count = int(values.size());
  std::vector<float> half = values;
  float* __restrict whole = values.data(), * __restrict between = half.data();
  for (int pass = 0; pass < passes; ++pass) {
    for (int i = 1; i < count - 1; ++i) between[i] = 0.25f * (whole[i - 1] + whole[i + 1]) + 0.5f * whole[i];
    for (int i = width; i < count - width; ++i) {
      whole[i] = 0.25f * (between[i - width] + between[i + width]) + 0.5f * between[i];
    }
  }
}

// Sums over the steps in tone to each module's neighbours, weighted by their contrast, which shade
// does not lessen.
EDGE_KERNEL void add_steps(const float* tones, int width, int height, float* __restrict steps,
                           float* __restrict levels, float* __restrict squares) {
  for (int y = 1; y < height - 1; ++y) {
    for (const int offset : {-1, 1, -width, width}) {
      for (int i = y * width + 1; i < (y + 1) * width - 1; ++i) {
        const float step = std::abs(tones[i] - tones[i + offset]),
                    middle = 0.5f * (tones[i] + tones[i + offset]);
        const float contrast = step / (middle + 8), weight = contrast * contrast;
        steps[i] += weight, levels[i] += weight * middle, squares[i] += weight * step;
      }
    }
  }
}

}  // namespace hot

std::vector<float> read_ink(Gray frame, Plane<const Vec> knots, int spacing) {
  const int width = (knots.width - 1) * spacing, height = (knots.height - 1) * spacing,
            count = width * height;
  std::vector<float> tones(count), seen(count);
  const float step = 1.f / spacing;
  const Vec* middle = knots.row(knots.height / 2) + knots.width / 2;
  const bool large = (middle[0] - middle[-1]).length() > 4 * spacing;  // Read at two points, against noise.
  Places places[2];
  float second[Places::kMost];
  for (int y = 0; y < height; ++y) {
    const Vec *upper = knots.row(y / spacing), *lower = knots.row(y / spacing + 1);
    const float v = (y % spacing + 0.5f) * step;
    for (int cell = 0; cell < knots.width - 1; ++cell) {
      const Vec left_side = lower[cell] - upper[cell], right_side = lower[cell + 1] - upper[cell + 1];
      const Vec left = upper[cell] + left_side * v, across = (upper[cell + 1] + right_side * v - left) * step;
      const Vec aside = (across + left_side * step) * (large ? 0.13f : 0);
      for (int u = 0, x = cell * spacing; u < spacing; ++u, ++x) {
        const Vec centre = left + across * (u + 0.5f);
        seen[y * width + x] =
            (centre.x >= 0) & (centre.y >= 0) & (centre.x <= frame.width) & (centre.y <= frame.height);
        places[0].x[x] = centre.x + aside.x, places[0].y[x] = centre.y + aside.y;
        places[1].x[x] = centre.x - aside.x, places[1].y[x] = centre.y - aside.y;
      }
    }
    float* row = &tones[y * width];
    places[0].count = places[1].count = width;
    sample_places(frame, places[0], false, row);
    if (!large) continue;
    sample_places(frame, places[1], false, second);
    for (int x = 0; x < width; ++x) row[x] = 0.5f * (row[x] + second[x]);
  }

  // The threshold is the tone halfway up the steps nearby, which a run of like modules does not shift.
  std::vector<float> steps(count), levels(count), squares(count);
  hot::add_steps(tones.data(), width, height, steps.data(), levels.data(), squares.data());
  for (auto* each : {&steps, &levels, &squares}) hot::blur_modules(*each, width, 4);
  float all_steps = 1e-6f, all_levels = 0, all_squares = 1e-6f;
  for (int i = 0; i < count; ++i) all_steps += steps[i], all_levels += levels[i], all_squares += squares[i];
  const float prior = 0.01f / count;  // Blank paper takes the whole lattice's threshold.
  for (int i = 0; i < count; ++i) {
    const float weight = steps[i] + prior * all_steps, level = levels[i] + prior * all_levels;
    tones[i] = seen[i] * 2 * (level - tones[i] * weight) / (squares[i] + prior * all_squares);
  }
  return tones;
}

}  // namespace edge
