// Derivatives are taken on every second row, and averaged over cells before the box filter.
#include "published/gallo.h"

#include "common/kernel.h"
#include "published/box_filter.h"

namespace edge {
namespace {

constexpr uint8_t kZero = 96;  // Negative cells have to get through the box filter too.

namespace hot {

// `columns` holds the difference plus 256, twice.
EDGE_KERNEL void difference_row(Gray frame, int top, uint16_t* columns, int count, uint8_t* cells) {
  const uint8_t *r0 = frame.clamped_row(top - 1), *r1 = frame.clamped_row(top),
                *r2 = frame.clamped_row(top + 1), *r3 = frame.clamped_row(top + 2),
                *r4 = frame.clamped_row(top + 3);
  const auto distance = [](uint8_t a, uint8_t b) { return uint8_t(std::max(a, b) - std::min(a, b)); };
  for_each_in_blocks(1, frame.width - 1, [&](int x) {
    columns[x] = uint16_t(512 + distance(r1[x + 1], r1[x - 1]) + distance(r3[x + 1], r3[x - 1]) -
                          distance(r2[x], r0[x]) - distance(r4[x], r2[x]));
  });
  for_each_in_blocks(0, count, [&](int x) {
    const int mean = int(sum_of_four(columns + 4 * x) + 4) / 8 - 256;
    cells[x] = uint8_t(std::min(std::max(mean + kZero, 0), 255));
  });
}

EDGE_KERNEL void drop_negative(uint8_t* row, int count) {
  for (int x = 0; x < count; ++x) row[x] = (row[x] > kZero ? row[x] : kZero) - kZero;
}

}  // namespace hot
}  // namespace

void gallo_map(Gray frame, int box_radius, GrayOut heat, int threads) {
  for_bands(heat.height, threads, [&](int begin, int end) {
    thread_local Scratch<uint8_t> cells_memory;
    thread_local Scratch<uint16_t> columns_memory;
    const BoxFilter filter(box_radius, begin, end, heat.height);
    const GrayOut cells = cells_memory.plane(heat.width, filter.bottom - filter.top);
    uint16_t* columns = columns_memory.get(heat.width * kGalloCell);
    std::fill_n(columns, heat.width * kGalloCell, 512);  // The border's columns stay flat.
    for (int y = filter.top; y < filter.bottom; ++y) {
      hot::difference_row(frame, y * kGalloCell, columns, heat.width, cells.row(y - filter.top));
    }
    filter.apply(cells, heat);
    for (int y = begin; y < end; ++y) hot::drop_negative(heat.row(y), heat.width);
  });
}

}  // namespace edge
