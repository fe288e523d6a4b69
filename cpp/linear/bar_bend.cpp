#include "linear/bar_bend.h"

#include <array>
#include <cmath>

#include "common/kernel.h"
#include "linear/bar_slopes.h"

namespace edge {
namespace {

constexpr int kMostBands = 12, kStretches = 8, kPasses = 2;
constexpr float kLeastLikeness = 0.4f;  // Of two bands' slopes, for them to show the same bars.
constexpr float kStiffness = 0.15f;  // A stretch's pull towards no change, beside the usual one's evidence.

using Shifts = std::array<float, kStretches + 1>;

namespace hot {

EDGE_KERNEL void order_rows(float* __restrict lower, float* __restrict upper, int width) {
  for (int x = 0; x < width; ++x) {
    const float one = lower[x], other = upper[x];
    lower[x] = std::min(one, other), upper[x] = std::max(one, other);
  }
}

}  // namespace hot

void shift_row(const float* row, int width, const Shifts& shifts, float* out) {
  const float scale = float(kStretches) / width;
  for (int x = 0; x < width; ++x) {
    const int stretch = std::min(int(x * scale), kStretches - 1);
    const float shift = shifts[stretch] + (x * scale - stretch) * (shifts[stretch + 1] - shifts[stretch]);
    const float from = std::clamp(x + shift, 0.f, width - 1.001f);
    out[x] = row[int(from)] + (from - int(from)) * (row[int(from) + 1] - row[int(from)]);
  }
}

// Moves the shifts so that `row` comes nearer to `guide`, and returns how alike their slopes are.
float improve_shifts(const float* guide, const float* row, int width, Shifts& shifts) {
  const int lag = 1 + width / 400;
  Shifts pulls{}, evidence{};
  float shared = 0, energy = 1e-3f;
  for (int stretch = 0; stretch < kStretches; ++stretch) {
    float pull = 0, together = 0, apart = 0;
    const int end = std::min(width * (stretch + 1) / kStretches, width - lag);
    for (int x = std::max(width * stretch / kStretches, lag); x < end; ++x) {
      const float ours = guide[x + lag] - guide[x - lag], theirs = row[x + lag] - row[x - lag];
      pull += (ours + theirs) * (guide[x] - row[x]), together += ours * theirs,
          apart += ours * ours + theirs * theirs;
    }
    shared += 2 * together, energy += apart;
    if (2 * together < kLeastLikeness * apart) continue;
    for (const int knot : {stretch, stretch + 1}) pulls[knot] += 2 * lag * pull, evidence[knot] += apart;
  }
  for (int knot = 0; knot <= kStretches; ++knot)
    shifts[knot] +=
        std::clamp(pulls[knot] / (evidence[knot] + kStiffness * energy / kStretches), -3.f * lag, 3.f * lag);
  return shared / energy;
}

}  // namespace

void follow_bars(Gray rows, float* profile) {
  const int width = rows.width, count = rows.height / divide_up(rows.height, kMostBands);
  const Plane<const float> bands = average_bands(rows, count);
  thread_local Scratch<float> memory;
  const Plane<float> shifted = memory.plane(width, count + 1);
  float* guide = shifted.row(count);

  const int middle = count / 2;
  std::copy_n(bands.row(middle), width, shifted.row(middle));
  for (const int direction : {-1, 1}) {
    std::copy_n(bands.row(middle), width, guide);
    Shifts shifts{}, drift{};
    for (int band = middle + direction; 0 <= band && band < count; band += direction) {
      const Shifts before = shifts;
      float likeness = 0;
      for (int knot = 0; knot <= kStretches; ++knot) shifts[knot] += drift[knot];
      for (int pass = 0; pass <= kPasses; ++pass) {
        shift_row(bands.row(band), width, shifts, shifted.row(band));
        if (pass < kPasses) likeness = improve_shifts(guide, shifted.row(band), width, shifts);
      }
      for (int knot = 0; knot <= kStretches; ++knot)
        drift[knot] = (drift[knot] + shifts[knot] - before[knot]) / 2;
      // A band without bars guides nothing, unless the middle one had none either.
      const float share = likeness > kLeastLikeness ? 0.4f : 0.15f;
      for (int x = 0; x < width; ++x) guide[x] += share * (shifted.row(band)[x] - guide[x]);
    }
  }

  for (int round = 0; round < count; ++round)
    for (int band = round % 2; band + 1 < count; band += 2)
      hot::order_rows(shifted.row(band), shifted.row(band + 1), width);
  const int left_out = count / 4;
  std::fill_n(profile, width, 0);
  for (int band = left_out; band < count - left_out; ++band)
    for (int x = 0; x < width; ++x) profile[x] += shifted.row(band)[x] / (count - 2 * left_out);
}

}  // namespace edge
