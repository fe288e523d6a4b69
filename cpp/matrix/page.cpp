#include "matrix/page.h"

namespace edge {

void print_modules(Modules modules, bool inverted, float sharpening, const Gray* pattern, GrayOut page) {
  const auto [ink, columns, rows, across, down] = modules;
  for (int y = 0; y < page.height; ++y) std::fill_n(page.row(y), page.width, 255);
  // Beyond the rim, a module's neighbour is the one on its other side.
  const auto before = [](int at, int count) { return at > 0 ? -1 : count > 1; };
  const auto after = [](int at, int count) { return at + 1 < count ? 1 : -(count > 1); };
  for (int y = 0; y < rows; ++y) {
    std::uint8_t* line = page.row((y + kPageMargin) * kPageScale);
    for (int x = 0; x < columns; ++x) {
      const float* at = ink + y * down + x * across;
      float darkness = *at;
      if (sharpening > 0) {
        darkness -= sharpening * (at[before(x, columns) * across] + at[after(x, columns) * across] +
                                  at[before(y, rows) * down] + at[after(y, rows) * down]);
      }
      const std::uint8_t fixed = pattern ? pattern->row(y)[x] : kUnfixed;
      // A module of 0 lies beyond the frame, and is paper either way.
      const std::uint8_t seen = (inverted ? -darkness : darkness) > 0 ? 0 : 255;
      std::fill_n(line + (x + kPageMargin) * kPageScale, kPageScale, fixed == kUnfixed ? seen : fixed);
    }
    for (int copy = 1; copy < kPageScale; ++copy) std::copy_n(line, page.width, line + copy * page.stride);
  }
}

}  // namespace edge
