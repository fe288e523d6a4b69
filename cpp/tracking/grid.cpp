#include "tracking/grid.h"

namespace edge {

void sample_grid(const Level& level, Area area, Plane<int16_t> tones) {
  constexpr int kOne = 1 << 16;
  const Gray plane = level.plane;
  const float to_level = float(kOne) / float(1 << level.number), first_centre = level.number ? 1 : 0.5f;
  const Place right = area.across * (to_level / tones.width), below = area.down * (to_level / tones.height);
  const Place first =
      (area.centre - (area.across + area.down) / 2.f - Place(first_centre, first_centre)) * to_level +
      (right + below) / 2.f;
  const int64_t step_x = int64_t(right.real()), step_y = int64_t(right.imag());
  const std::uint64_t end_x = int64_t{plane.width - 1} * kOne, end_y = int64_t{plane.height - 1} * kOne;
  const bool has_fixtures = level.fixture_age <= 255;
  for (int row = 0; row < tones.height; ++row) {
    const Place start = first + below * float(row);
    int64_t x = int64_t(start.real()), y = int64_t(start.imag());
    int16_t* out = tones.row(row);
    for (int column = 0; column < tones.width; ++column, x += step_x, y += step_y) {
      out[column] = kUnseen;
      if (std::uint64_t(x) >= end_x || std::uint64_t(y) >= end_y) continue;
      if (has_fixtures) {
        const int cell_x = int(((x << level.number) + kOne) >> 18),
                  cell_y = int(((y << level.number) + kOne) >> 18);
        if (level.ages.clamped_row(cell_y)[std::min(cell_x, level.ages.width - 1)] >= level.fixture_age)
          continue;
      }
      const uint8_t* above = plane.row(int(y >> 16)) + (x >> 16);
      const uint8_t* under = above + plane.stride;
      const int part_x = x >> 8 & 255, part_y = y >> 8 & 255;
      const int top = above[0] * 256 + (above[1] - above[0]) * part_x;
      const int bottom = under[0] * 256 + (under[1] - under[0]) * part_x;
      out[column] = int16_t((top * 256 + (bottom - top) * part_y) / (kOne / kToneUnit));
    }
  }
}

}  // namespace edge
