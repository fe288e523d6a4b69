#include "fusion/compare.h"

#include "common/kernel.h"

namespace edge {
namespace {

enum Sum { kWeight, kKnown, kNew, kKnownSquare, kNewSquare, kProduct, kSums };
constexpr float kMidGray = 128;  // Taken off, so that the squares stay exact enough.

}  // namespace

namespace hot {

EDGE_KERNEL void add_block_row(const float* known, const float* known_weights, const float* tones,
                               const float* weights, int count, float* sums) {
#pragma GCC ivdep
  for (int x = 0; x < count; ++x) {
    const float w = known_weights[x] < weights[x] ? known_weights[x] : weights[x];
    const float k = known[x] - kMidGray, n = tones[x] - kMidGray;
    sums[kWeight * count + x] += w;
    sums[kKnown * count + x] += w * k, sums[kNew * count + x] += w * n;
    sums[kKnownSquare * count + x] += w * k * k, sums[kNewSquare * count + x] += w * n * n;
    sums[kProduct * count + x] += w * k * n;
  }
}

}  // namespace hot

void compare_blocks(Tones known, Tones known_weights, Tones tones, Tones weights, float gain, int side,
                    Plane<BlockComparison> blocks) {
  thread_local Scratch<float> scratch;
  const int width = known.width;
  float* columns = scratch.get(std::size_t(kSums) * width);
  for (int row = 0; row < blocks.height; ++row) {
    std::fill_n(columns, kSums * width, 0.f);
    for (int y = row * side; y < std::min((row + 1) * side, known.height); ++y)
      hot::add_block_row(known.row(y), known_weights.row(y), tones.row(y), weights.row(y), width, columns);
    for (int column = 0; column < blocks.width; ++column) {
      float sum[kSums] = {1e-6f};
      for (int x = column * side; x < std::min((column + 1) * side, width); ++x)
        for (int k = 0; k < kSums; ++k) sum[k] += columns[k * width + x];
      const auto covariance = [&](Sum product, Sum one, Sum other) {
        return (sum[product] - sum[one] * sum[other] / sum[kWeight]) / sum[kWeight];
      };
      const float expected = gain * gain * covariance(kKnownSquare, kKnown, kKnown);
      const float seen = covariance(kNewSquare, kNew, kNew);
      const float misfit = expected + seen - 2 * gain * covariance(kProduct, kKnown, kNew);
      blocks.row(row)[column] = {sum[kWeight] / (side * side), misfit, expected, seen};
    }
  }
}

}  // namespace edge
