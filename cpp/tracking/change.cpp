#include "tracking/change.h"

#include <cstdlib>
#include <numeric>

namespace edge {
namespace {

constexpr uint8_t kBright = 170;  // Some cells of any code that can be followed are darker.

inline uint8_t distance(uint8_t one, uint8_t other) {
  const uint8_t larger = one > other ? one : other, smaller = one < other ? one : other;
  return larger - smaller;
}

namespace hot {

EDGE_KERNEL int compare_row(const uint8_t* now, const uint8_t* reference, int width, uint8_t threshold,
                            int* total) {
  uint16_t cells = 0;
  int sum = 0;
  for (int x = 0; x < width; ++x) cells += distance(now[x], reference[x]) > threshold;
  for (int x = 0; x < width; ++x) sum += std::abs(now[x] - reference[x]);
  *total = sum;
  return cells;
}

EDGE_KERNEL void age_row(const uint8_t* __restrict now, uint8_t* __restrict reference,
                         uint8_t* __restrict ages, uint8_t* __restrict lit_ages, int width,
                         uint8_t threshold) {
  for (int x = 0; x < width; ++x) {
    // Masks, since the compiler would make branches of choices.
    const uint8_t tone = now[x], old = reference[x], age = ages[x], lit_age = lit_ages[x];
    const uint8_t is_same = -(distance(tone, old) <= threshold);
    const uint8_t is_lit = -((tone >= kBright) & (old >= kBright));
    reference[x] = (old & is_same) | (tone & ~is_same);
    ages[x] = uint8_t(age + (age < 255)) & is_same;
    lit_ages[x] = uint8_t(lit_age + (lit_age < 255)) & (is_same | is_lit);
  }
}

// Over eight rows, for each column: the steps to the right and down, in size and with their signs.
EDGE_KERNEL void sum_steps(const uint8_t* top, std::ptrdiff_t stride, int width, int16_t* __restrict sizes,
                           int16_t* __restrict right, int16_t* __restrict down) {
  for (int x = 0; x < width; ++x) {
    int16_t size = 0, sum = 0;
#pragma GCC unroll 8
    for (int y = 0; y < 8; ++y) {
      const uint8_t* at = top + y * stride + x;
      size += distance(at[1], at[0]) + distance(at[stride], at[0]);
      sum += at[1] - at[0];
    }
    sizes[x] = size, right[x] = sum, down[x] = top[8 * stride + x] - top[x];
  }
}

}  // namespace hot
}  // namespace

Change measure_change(Gray now, Gray reference, int threshold) {
  thread_local Scratch<int> memory;
  int* totals = memory.get(now.height);
  int cells = 0;
  for (int y = 0; y < now.height; ++y) {
    cells += hot::compare_row(now.row(y), reference.row(y), now.width, threshold, totals + y);
  }
  std::nth_element(totals, totals + now.height / 4, totals + now.height);
  return {cells, float(totals[now.height / 4]) / now.width};
}

void age_cells(Gray now, GrayOut reference, GrayOut ages, GrayOut lit_ages, int threshold) {
  for (int y = 0; y < now.height; ++y)
    hot::age_row(now.row(y), reference.row(y), ages.row(y), lit_ages.row(y), now.width, threshold);
}

void measure_detail(Gray plane, GrayOut detail) {
  thread_local Scratch<int16_t> memory;
  const auto sums = memory.plane(8 * detail.width, 3);
  for (int y = 0; y < detail.height; ++y) {
    hot::sum_steps(plane.row(8 * y), plane.stride, sums.width, sums.row(0), sums.row(1), sums.row(2));
    for (int x = 0; x < detail.width; ++x) {
      const auto total = [&](int row) {
        return std::accumulate(sums.row(row) + 8 * x, sums.row(row) + 8 * x + 8, 0);
      };
      detail.row(y)[x] = std::min((total(0) - std::abs(total(1)) - std::abs(total(2))) / 64, 255);
    }
  }
}

}  // namespace edge
