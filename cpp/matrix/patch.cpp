#include "matrix/patch.h"

namespace edge {
namespace hot {

// Only the loads are done a pixel at a time. The frame is at least 2×2, and its offsets fit 32 bits.
EDGE_KERNEL void interpolate(Gray frame, Places& places, bool inside, float* tones) {
  const int count = places.count, stride = int(frame.stride);
  float* __restrict right = places.x, * __restrict down = places.y;
  if (!inside) {
    const float last_x = frame.width - 0.51f, last_y = frame.height - 0.51f;
    for (int i = 0; i < count; ++i) {  // In this order a NaN lands on the border.
      right[i] = std::min(last_x, std::max(0.5f, right[i]));
      down[i] = std::min(last_y, std::max(0.5f, down[i]));
    }
  }
  int32_t offsets[Places::kMost];
  for (int i = 0; i < count; ++i) {
    const float x = right[i] - 0.5f, y = down[i] - 0.5f;
    const int left = int(x), top = int(y);
    right[i] = x - left, down[i] = y - top, offsets[i] = top * stride + left;
  }
  uint16_t upper[Places::kMost], lower[Places::kMost];
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    upper[i] = load<uint16_t>(frame.data + offsets[i]);
    lower[i] = load<uint16_t>(frame.data + stride + offsets[i]);
  }
  for (int i = 0; i < count; ++i) {
    const float above = (upper[i] & 255) + right[i] * ((upper[i] >> 8) - (upper[i] & 255));
    const float below = (lower[i] & 255) + right[i] * ((lower[i] >> 8) - (lower[i] & 255));
    tones[i] = above + down[i] * (below - above);
  }
}

EDGE_KERNEL void place_rows(Axes axes, int width, int first, Places& places) {
  const float per_width = 1.f / width;
  const int count = places.count;
  for (int i = 0; i < count; ++i) {
    const int row = int((i + 0.5f) * per_width);
    const Vec point = axes.at(i - row * width, first + row);
    places.x[i] = point.x, places.y[i] = point.y;
  }
}

}  // namespace hot

void sample_places(Gray frame, Places& places, bool inside, float* tones) {
  if (frame.width > 1 && frame.height > 1 && std::abs(frame.stride) * frame.height < INT32_MAX)
    return hot::interpolate(frame, places, inside, tones);
  std::fill_n(tones, places.count, 255);  // No such frame holds a matrix code.
}

void sample_patch(Gray frame, const Axes& axes, Plane<float> patch) {
  bool inside = true;
  for (const int row : {0, patch.height - 1}) {
    for (const int column : {0, patch.width - 1}) {
      const Vec corner = axes.at(column, row);
      inside &= corner.x > 1 && corner.y > 1 && corner.x < frame.width - 1 && corner.y < frame.height - 1;
    }
  }
  Places places;
  for (int first = 0, rows = Places::kMost / patch.width; first < patch.height; first += rows) {
    places.count = std::min(rows, patch.height - first) * patch.width;
    hot::place_rows(axes, patch.width, first, places);
    sample_places(frame, places, inside, patch.row(first));
  }
}

}  // namespace edge
