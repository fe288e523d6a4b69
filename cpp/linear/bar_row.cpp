#include "linear/bar_row.h"

#include <algorithm>

namespace edge {
namespace {

constexpr int kNarrowPixels = 6, kWidestPixels = 20 * kNarrowPixels;

float narrow_width(const float* edges, int count) {
  thread_local std::vector<float> widths;
  widths.clear();
  for (int edge = 0; edge + 1 < count; edge += 2) widths.push_back(edges[edge + 1] - edges[edge]);
  const auto fifth = widths.begin() + widths.size() / 5;
  std::nth_element(widths.begin(), fifth, widths.end());
  return *fifth;
}

}  // namespace

Narrow measure_narrow(const float* edges, int count) {
  const float bar = narrow_width(edges, count), space = narrow_width(edges + 1, count - 1);
  const float width = std::max(0.5f, (bar + space) / 2);
  return {width, std::clamp((bar - space) / 2, -width / 2, width / 2)};
}

const BarRow& draw_bar_row(const float* edges, int count) {
  thread_local BarRow kept;
  BarRow& row = kept;
  const auto [narrow, spread] = measure_narrow(edges, count);
  row.narrow = narrow;
  row.pixels.assign(kWidestPixels, 255);
  row.places.assign(1, kWidestPixels);
  float place = kWidestPixels + 0.5f;
  for (int edge = 0; edge + 1 < count; ++edge) {
    const bool ink = edge % 2 == 0;
    const float width =
        (edges[edge + 1] - edges[edge] + (ink ? -spread : spread)) * kNarrowPixels / row.narrow;
    place += std::min<float>(std::max(1.f, width), kWidestPixels);
    row.pixels.resize(int(place), ink ? 0 : 255);
    row.places.push_back(int(place));
  }
  row.pixels.resize(row.pixels.size() + kWidestPixels, 255);
  return row;
}

}  // namespace edge
