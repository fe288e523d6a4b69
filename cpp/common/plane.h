// A borrowed two-dimensional array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace edge {

template <typename T>
struct Plane {
  T* data;
  int width, height;
  std::ptrdiff_t stride;  // in elements

  T* row(int y) const { return data + y * stride; }
  T* clamped_row(int y) const { return row(std::clamp(y, 0, height - 1)); }
  operator Plane<const T>() const { return {data, width, height, stride}; }
};

using Gray = Plane<const std::uint8_t>;
using GrayOut = Plane<std::uint8_t>;

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace edge
