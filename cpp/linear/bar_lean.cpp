#include "linear/bar_lean.h"

#include <cmath>
#include <numeric>

#include "common/kernel.h"
#include "linear/bar_slopes.h"

namespace edge {
namespace {

constexpr int kLeanColumns = 8, kLeanRows = 3, kBlocks = kLeanColumns * kLeanRows;
constexpr float kClearWeight = 500;

struct Block {
  float lean, weight;
};

// A line through the leans of a grid of blocks over the code.
Lean fit_line(const Block (&blocks)[kBlocks]) {
  Lean fitted{};
  for (const double strictness : {0, 100}) {  // The second fit leaves out print and the label's rim.
    double total = 1e-11, xs = 0, squares = 0, leans = 0, products = 0;
    for (int block = 0; block < kBlocks; ++block) {
      const auto [lean, weight] = blocks[block];
      const double x = (block % kLeanColumns + 0.5) / kLeanColumns - 0.5;
      const double error = lean - fitted.lean - fitted.fan * x,
                   kept = weight / (1 + strictness * error * error);
      total += kept, xs += kept * x, squares += kept * x * x, leans += kept * lean,
          products += kept * lean * x;
    }
    fitted.fan = (products - leans * xs / total) / (squares - xs * xs / total + 0.003 * total);
    fitted.lean = (leans - fitted.fan * xs) / total;
  }
  for (const auto [lean, weight] : blocks)
    fitted.facing += (std::abs(lean) < 0.6f && weight > kClearWeight) / float(kBlocks);
  return fitted;
}

namespace hot {

// Adds products of two rows, whose noise is independent, so that noise does not pull the result to zero.
EDGE_KERNEL void add_drift(const float* upper, const float* lower, int width, float* __restrict shared,
                           float* __restrict drift, float* __restrict energy) {
  for (int x = 1; x < width - 1; ++x) {
    const float above = 0.5f * (upper[x + 1] - upper[x - 1]), below = 0.5f * (lower[x + 1] - lower[x - 1]);
    shared[x] += above * below, energy[x] += above * above + below * below;
    drift[x] += (above + below) * (upper[x] - lower[x]);
  }
}

}  // namespace hot
}  // namespace

Lean measure_drift(Gray tones, float column_width) {
  constexpr int kBands = 12;
  const int width = tones.width, span = width / kLeanColumns;
  const Plane<const float> bands = average_bands(tones, kBands);
  thread_local Scratch<float> memory;
  const Plane<float> sums = memory.plane(width, 3);
  Block blocks[kBlocks];
  for (int row = 0; row < kLeanRows; ++row) {
    std::fill_n(sums.data, 3 * width, 0);
    for (int band = 3 * row + 1; band < 3 * row + 4; ++band)
      hot::add_drift(bands.row(band), bands.row(band + 1), width, sums.row(0), sums.row(1), sums.row(2));
    for (int column = 0; column < kLeanColumns; ++column) {
      const auto total = [&](int which) {
        return std::accumulate(sums.row(which) + column * span, sums.row(which) + (column + 1) * span, 0.f);
      };
      const float shared = std::max(total(0), 0.f) + 1e-3f, likeness = 2 * shared / (total(2) + 1);
      blocks[row * kLeanColumns + column] = {
          std::clamp(total(1) / (2 * shared), -2.f, 2.f) * column_width * kBands,
          likeness * likeness * likeness * likeness * std::sqrt(shared)};
    }
  }
  return fit_line(blocks);
}

Lean measure_lean(Gray frame, std::complex<float> centre, std::complex<float> across,
                  std::complex<float> down) {
  constexpr int kLines = 4, kPoints = 24;  // in each block
  const std::complex<float> step = across / float(kLeanColumns * kPoints);
  const std::complex<float> turn_back = std::conj(across * across) / (std::norm(across) + 1e-6f);
  Block blocks[kBlocks];
  for (int block = 0; block < kBlocks; ++block) {
    float xx = 0, yy = 0, xy = 0;
    for (int line = 0; line < kLines; ++line) {
      const float x = float(block % kLeanColumns) / kLeanColumns - 0.5f;
      const float y = (block / kLeanColumns * kLines + line + 0.5f) / (kLeanRows * kLines) - 0.5f;
      std::complex<float> point = centre + x * across + 0.8f * y * down + step * (float(line) / kLines);
      for (int index = 0; index < kPoints; ++index, point += step) {
        if (!(point.real() >= 1 && point.real() < frame.width - 1)) continue;
        if (!(point.imag() >= 1 && point.imag() < frame.height - 1)) continue;
        const uint8_t* row = frame.row(int(point.imag()));
        const Gradient slope = scharr(row - frame.stride, row, row + frame.stride, int(point.real()));
        xx += slope.x * slope.x, yy += slope.y * slope.y, xy += slope.x * slope.y;
      }
    }
    // Twice the angle from `across` to the gradients, whose sign then does not matter.
    const std::complex<float> doubled = std::complex<float>(xx - yy, 2 * xy) * turn_back;
    const float size = std::sqrt(std::norm(doubled)), coherence = size / (xx + yy + 1e4f);
    const float lean = -doubled.imag() / (size + doubled.real() + 1);
    blocks[block] =
        std::abs(lean) < 1.5f ? Block{lean, coherence * coherence * coherence * std::sqrt(size)} : Block{};
  }
  return fit_line(blocks);
}

}  // namespace edge
