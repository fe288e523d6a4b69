// The structure matrix is summed over cells, from every second row, and then over 3×3 cells.
#include "published/soros.h"

#include "common/kernel.h"
#include "published/box_filter.h"

namespace edge {
namespace {

constexpr int kSamplesPerWindow = 9 * kSorosCell * 2;
constexpr int kOffset = 32767;  // keeps Cxy positive

namespace hot {

// Cxx, Cyy and Cxy of each column of one row of cells, as the three rows of `products`.
EDGE_KERNEL void multiply_gradients(Gray frame, int top, Plane<uint16_t> products) {
  const uint8_t *r0 = frame.clamped_row(top - 1), *r1 = frame.clamped_row(top),
                *r2 = frame.clamped_row(top + 1), *r3 = frame.clamped_row(top + 2),
                *r4 = frame.clamped_row(top + 3);
  uint16_t *xx = products.row(0), *yy = products.row(1), *xy = products.row(2);
  const auto scaled = [](int16_t derivative) { return int16_t(int16_t(derivative + 15) >> 5); };
  for_each_in_blocks(1, frame.width - 1, [&](int x) {
    const Gradient upper = scharr(r0, r1, r2, x), lower = scharr(r2, r3, r4, x);
    const int16_t ux = scaled(upper.x), uy = scaled(upper.y), lx = scaled(lower.x), ly = scaled(lower.y);
    xx[x] = uint16_t(ux * ux + lx * lx);
    yy[x] = uint16_t(uy * uy + ly * ly);
    xy[x] = uint16_t(ux * uy + lx * ly + kOffset);
  });
}

// Sums over each cell and the cells to its left and right. `cells` has room for those beyond the border.
EDGE_KERNEL void sum_across(const uint16_t* __restrict products, int count, uint32_t* __restrict cells,
                            int32_t* __restrict out) {
  for (int x = 0; x < count; ++x) cells[x + 1] = sum_of_four(products + 4 * x);
  cells[0] = cells[1], cells[count + 1] = cells[count];
  for (int x = 0; x < count; ++x) out[x] = int32_t(cells[x] + cells[x + 1] + cells[x + 2]);
}

// Ando's measures m1 and m2 from three rows of cells, each of which has a row for Cxx, Cyy and Cxy.
EDGE_KERNEL void measure(Plane<int32_t> sums, int count, float epsilon, uint8_t* edges, uint8_t* corners) {
  for_each_in_blocks(0, count, [&](int x) {
    const auto total = [&](int term) {
      return sums.row(term)[x] + sums.row(3 + term)[x] + sums.row(6 + term)[x];
    };
    const float trace = float(total(0) + total(1)), difference = float(total(0) - total(1));
    const float cross = float(2 * (total(2) - kOffset * 9 * kSorosCell));
    const float directed = difference * difference + cross * cross, scale = 255 / (trace * trace + epsilon);
    edges[x] = uint8_t(int32_t(directed * scale));
    corners[x] = uint8_t(int32_t((trace * trace - directed) * scale));
  });
}

// Edges speak against a matrix code and corners against a linear one.
EDGE_KERNEL void combine(uint8_t* __restrict linear, uint8_t* __restrict matrix, int count) {
  for (int x = 0; x < count; ++x) {
    const uint8_t edges = linear[x], corners = matrix[x], few_edges = edges >> 2;
    linear[x] = std::max(edges, corners) - corners;
    matrix[x] = std::max(corners, few_edges) - few_edges;
  }
}

}  // namespace hot

// The measures for as many rows of cells as `edges` has, from `begin` on.
void measure_band(Gray frame, float epsilon, int begin, GrayOut edges, GrayOut corners) {
  thread_local Scratch<uint16_t> products_memory;
  thread_local Scratch<uint32_t> cells_memory;
  thread_local Scratch<int32_t> sums_memory;
  const int count = edges.width, end = begin + edges.height, last = (frame.height - 1) / kSorosCell;
  const auto products = products_memory.plane(count * kSorosCell, 3);
  uint32_t* cells = cells_memory.get(count + 2);
  const auto sums = sums_memory.plane(count, 9);        // the last three rows of cells, in any order
  std::fill_n(products.row(0), 2 * products.width, 0);  // The border's columns stay flat.
  std::fill_n(products.row(2), products.width, kOffset);
  for (int y = begin - 1; y <= end; ++y) {
    hot::multiply_gradients(frame, std::clamp(y, 0, last) * kSorosCell, products);
    for (int term = 0; term < 3; ++term) {
      hot::sum_across(products.row(term), count, cells, sums.row((y + 1) % 3 * 3 + term));
    }
    if (y > begin) hot::measure(sums, count, epsilon, edges.row(y - 1 - begin), corners.row(y - 1 - begin));
  }
}

}  // namespace

void soros_maps(Gray frame, int box_radius, float contrast, GrayOut linear, GrayOut matrix, int threads) {
  const float flat_trace = std::max(contrast * contrast * kSamplesPerWindow, 1.f);
  for_bands(linear.height, threads, [&](int begin, int end) {
    thread_local Scratch<uint8_t> edges_memory, corners_memory;
    const BoxFilter filter(box_radius, begin, end, linear.height);
    const GrayOut edges = edges_memory.plane(linear.width, filter.bottom - filter.top);
    const GrayOut corners = corners_memory.plane(edges.width, edges.height);
    measure_band(frame, flat_trace * flat_trace, filter.top, edges, corners);
    filter.apply(edges, linear);
    filter.apply(corners, matrix);
    for (int y = begin; y < end; ++y) hot::combine(linear.row(y), matrix.row(y), linear.width);
  });
}

}  // namespace edge
