#include "published/box_filter.h"

#include "common/kernel.h"

namespace edge {
namespace {
namespace hot {

// `columns` and `sums` are padded to whole vectors.
EDGE_KERNEL void filter_rows(Gray map, int radius, int begin, int end, uint16_t* __restrict columns,
                             uint16_t* __restrict means, uint16_t* __restrict sums, GrayOut out) {
  const int width = map.width, padded = round_up(width, 16), side = 2 * radius + 1;
  const uint16_t reciprocal = uint16_t(65535 / side), half = uint16_t(radius + 1);
  const auto mean = [&](uint16_t sum) { return uint16_t(uint32_t(uint16_t(sum + half)) * reciprocal >> 16); };

  std::fill_n(columns, padded, 0);
  for (int y = begin - radius - 1; y < begin + radius; ++y) {
    const uint8_t* row = map.clamped_row(y);
    for (int x = 0; x < width; ++x) columns[x] += row[x];
  }
  for (int y = begin; y < end; ++y) {
    const uint8_t *entering = map.clamped_row(y + radius), *leaving = map.clamped_row(y - radius - 1);
    for_each_in_blocks(0, width, [&](int x) { sums[x] = entering[x] - leaving[x]; });
    for (int x = 0; x < padded; ++x) means[radius + x] = mean(columns[x] += sums[x]);
    std::fill_n(means, radius, means[radius]);
    std::fill_n(means + radius + width, radius, means[radius + width - 1]);

    for (int x = 0; x < padded; ++x) sums[x] = means[x];
    for (int tap = 1; tap < side; tap += 2) {
      for (int x = 0; x < padded; ++x) sums[x] += means[x + tap] + means[x + tap + 1];
    }
    uint8_t* row = out.row(y - begin);
    for_each_in_blocks(0, width, [&](int x) { row[x] = uint8_t(mean(sums[x])); });
  }
}

}  // namespace hot
}  // namespace

void BoxFilter::apply(Gray rows, GrayOut map) const {
  thread_local Scratch<uint16_t> memory;
  const auto lines = memory.plane(round_up(rows.width + 2 * radius, 16) + 16, 3);
  const GrayOut band{map.row(begin), map.width, end - begin, map.stride};
  hot::filter_rows(rows, radius, begin - top, end - top, lines.row(0), lines.row(1), lines.row(2), band);
}

}  // namespace edge
