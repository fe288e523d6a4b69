#include "linear/bar_slopes.h"

#include <cmath>

#include "common/kernel.h"

namespace edge {
namespace {
namespace hot {

EDGE_KERNEL void average_rows(Gray band, float* __restrict means) {
  const int width = band.width;
  std::fill_n(means, width, 0);
  for (int y = 0; y < band.height; ++y) {
    const uint8_t* row = band.row(y);
    for (int x = 0; x < width; ++x) means[x] += row[x];
  }
  const float share = 1.f / band.height;
  for (int x = 0; x < width; ++x) means[x] *= share;
}

struct Sums {
  int32_t size, energy, shared;
};

EDGE_KERNEL Sums sum_slopes(const uint8_t* row, const uint8_t* next, int begin, int end) {
  int32_t size = 0, energy = 0, shared = 0;
  for (int x = begin; x < end; ++x) {
    const int16_t slope = row[x + 1] - row[x - 1], below = next[x + 1] - next[x - 1];
    size += int16_t(slope < 0 ? -slope : slope), energy += slope * slope, shared += slope * below;
  }
  return {size, energy, shared};
}

EDGE_KERNEL void multiply_slopes(const float* one, const float* other, int width,
                                 float* __restrict products) {
  products[0] = products[width - 1] = 0;
  for (int x = 1; x < width - 1; ++x)
    products[x] = 0.25f * (one[x + 1] - one[x - 1]) * (other[x + 1] - other[x - 1]);
}

}  // namespace hot

float total(const float* values, int first, int end) {
  Four sums{};
  for (; first + 4 <= end; first += 4) sums += load<Four>(values + first);
  for (; first < end; ++first) sums[0] += values[first];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

Plane<const float> average_bands(Gray tones, int count) {
  thread_local Scratch<float> memory;
  const Plane<float> means = memory.plane(tones.width, count);
  const int rows = tones.height / count;
  for (int band = 0; band < count; ++band)
    hot::average_rows({tones.row(band * rows), tones.width, rows, tones.stride}, means.row(band));
  return means;
}

void band_profile(Gray band, bool inverted, int first, int end, float* profile) {
  hot::average_rows(band, profile);
  if (inverted) std::transform(profile, profile + band.width, profile, [](float tone) { return 255 - tone; });
  if (first == end) return;
  const int reach = (end - first) / 4 + 1;  // Past the widest bar of the shortest code.
  if (first > 0)
    std::fill(profile, profile + first, *std::max_element(profile + first, profile + first + reach));
  if (end < band.width)
    std::fill(profile + end, profile + band.width, *std::max_element(profile + end - reach, profile + end));
}

RowSlopes row_slopes(Gray tones) {
  RowSlopes rows;
  const int inner = std::max(tones.width - 2, 0);
  float last_shared = 0;
  for (int y = 0; y < tones.height; ++y) {
    float energy = 0, shared = 0;
    for (int third = 0; third < 3; ++third) {
      const hot::Sums sums = hot::sum_slopes(tones.row(y), tones.clamped_row(y + 1), 1 + inner * third / 3,
                                             1 + inner * (third + 1) / 3);
      rows.thirds[third].push_back(sums.size);
      energy += sums.energy, shared += sums.shared;
    }
    if (y) rows.likeness.push_back(2 * last_shared / (rows.energy.back() + energy + 1e-6f));
    rows.energy.push_back(energy), last_shared = shared;
  }
  return rows;
}

float column_slopes(Gray tones, int first, int end, float* strength) {
  constexpr int kBands = 6;
  const int width = tones.width;
  const Plane<const float> bands = average_bands(tones, kBands);
  thread_local Scratch<float> memory;
  float* products = memory.get(width);
  const auto product = [&](int one, int other) {
    hot::multiply_slopes(bands.row(one), bands.row(other), width, products);
    return total(products, first, end);
  };
  std::fill_n(strength, width, 0);
  float best = -1, above = product(0, 0);
  for (int band = 1; band < kBands; ++band) {
    const float energy = product(band, band), shared = product(band - 1, band);
    best = std::max(best, 2 * shared / (above + energy + 1)), above = energy;
    if (band == 1 || band == kBands - 1) continue;  // The rim may hold print.
    for (int x = 0; x < width; ++x) strength[x] += products[x];
  }
  for (int x = 0; x < width; ++x) strength[x] = std::sqrt(std::max(strength[x] / (kBands - 3), 0.f));
  return best;
}

}  // namespace edge
