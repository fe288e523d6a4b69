#include "tracking/fingerprint.h"

#include <cmath>

namespace edge {
namespace {

constexpr float kLeastSpread = 6 * kToneUnit;  // Less is paper, or noise.
constexpr float kLeastContrastKept = 0.55f;    // A block with less has been blurred or covered.
constexpr float kSameCorrelation = 0.75f;      // A shift by part of a pixel leaves more.
constexpr float kOtherModules = 0.6f;          // Other modules leave less, even at the best of the shifts.
constexpr float kOtherBars = 0.82f;  // Two characters may differ by just two edges, each a module off.

struct Block {
  int left, top, width, height;
};

struct Comparison {
  float spread_was, spread_now, correlation;
};

// Both spreads are 0 if a sample of the old block is unseen, and the new one if one of the new block is.
Comparison compare(Plane<const int16_t> was, Plane<const int16_t> now, Block block, int right, int down) {
  int32_t sum_was = 0, sum_now = 0, square_was = 0, square_now = 0, product = 0, signs_was = 0, signs_now = 0;
  for (int y = block.top; y < block.top + block.height; ++y) {
    const int16_t *one = was.row(y) + block.left, *other = now.row(y + down) + block.left + right;
    for (int x = 0; x < block.width; ++x) {
      sum_was += one[x], sum_now += other[x], signs_was |= one[x], signs_now |= other[x];
      square_was += one[x] * one[x], square_now += other[x] * other[x], product += one[x] * other[x];
    }
  }
  if (signs_was < 0) return {};
  const int64_t count = block.width * block.height;
  const auto spread = [&](int32_t square, int64_t sum) {
    return std::sqrt(float(square * count - sum * sum)) / count;
  };
  const float spread_was = spread(square_was, sum_was),
              spread_now = signs_now < 0 ? 0 : spread(square_now, sum_now);
  const float covariance = float(product * count - int64_t{sum_was} * sum_now) / (count * count);
  return {spread_was, spread_now, covariance / (spread_was * spread_now + 1)};
}

}  // namespace

float take_fingerprint(const Level& level, Area area, Plane<int16_t> print) {
  if (print.height > 1) {
    sample_grid(level, area, print);
  } else {
    thread_local Scratch<int16_t> memory;
    const auto lines = memory.plane(print.width, 3);
    sample_grid(level, area, lines);
    for (int x = 0; x < print.width; ++x) {
      int sum = 0, count = 0;
      for (int line = 0; line < 3; ++line) {
        if (lines.row(line)[x] != kUnseen) sum += lines.row(line)[x], ++count;
      }
      print.data[x] = count ? sum / count : kUnseen;
    }
  }
  int32_t steps = 0;
  for (int y = 0; y < print.height; ++y) {
    const int16_t* row = print.row(y);
    for (int x = 1; x < print.width; ++x)
      steps += (row[x] | row[x - 1]) < 0 ? 0 : std::abs(row[x] - row[x - 1]);
  }
  return float(steps) / (kToneUnit * print.width * print.height);
}

Likeness compare_fingerprints(Plane<const int16_t> was, Plane<const int16_t> now) {
  // A block of bars holds about one character. Each may slip a little, as perspective changes.
  const bool is_bars = was.height == 1;
  const int width = is_bars ? 24 : 8, height = is_bars ? 1 : 8, stride = is_bars ? 12 : 8;
  const int slip_x = 1, slip_y = is_bars ? 0 : 1;
  const float other = is_bars ? kOtherBars : kOtherModules, enough = std::max(other, kSameCorrelation);
  int blocks = 0, same = 0, different = 0;
  for (int top = slip_y; top + height + slip_y <= was.height; top += height) {
    for (int left = slip_x; left + width + slip_x <= was.width; left += stride) {
      const Block block{left, top, width, height};
      const Comparison plain = compare(was, now, block, 0, 0);
      if (plain.spread_was < kLeastSpread) continue;
      ++blocks;
      if (!plain.spread_now) continue;
      float best = plain.correlation;
      for (int down = -slip_y; down <= slip_y; ++down) {
        for (int right = -slip_x; right <= slip_x && best < enough; ++right) {
          if (right || down) best = std::max(best, compare(was, now, block, right, down).correlation);
        }
      }
      same += best >= kSameCorrelation;
      different += best < other && plain.spread_now > kLeastContrastKept * plain.spread_was;
    }
  }
  return {float(same) / std::max(blocks, 1), float(different) / std::max(blocks, 1)};
}

}  // namespace edge
