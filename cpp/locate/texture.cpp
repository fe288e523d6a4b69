#include "locate/texture.h"

#include "common/kernel.h"

namespace edge {
namespace {

using std::int8_t;

enum Sum { kBrightness, kAcross, kDown, kFalling, kRising, kSums };
enum Byte { kTone, kEnergy, kUpright, kSlanted, kDarkest, kBrightest, kBytes };
constexpr int kBlack = 16 * 16;  // Added to a cell's brightness: noise drowns the shades below it.
constexpr int kFlattest = 64;    // Added to its 64 differences, for the same reason.

// Spelt so that these become single instructions on Arm, which std::max and std::min do not.
inline uint8_t larger(uint8_t a, uint8_t b) { return a > b ? a : b; }
inline uint8_t smaller(uint8_t a, uint8_t b) { return a < b ? a : b; }
inline uint16_t difference(uint8_t a, uint8_t b) { return uint8_t(larger(a, b) - smaller(a, b)); }
inline uint8_t to_byte(float value) {
  return uint8_t(std::clamp<int16_t>(int16_t(int32_t(value)), -127, 127));
}

// A float's bits are its logarithm to base 2, in straight pieces.
inline int32_t logarithm(float value, int fraction_bits) {
  return (load<int32_t>(&value) >> (23 - fraction_bits)) - (127 << fraction_bits);
}

// What is known of one row of cells, or of each of its columns of pixels.
struct Strip {
  Plane<uint16_t> sums;
  GrayOut bytes;
};

__attribute__((always_inline)) inline void sum_column(const uint8_t* const rows[5], int x, int right,
                                                      Strip out, int column) {
  uint16_t brightness = 0, across = 0, down = 0, falling = 0, rising = 0;
  uint8_t darkest = 255, brightest = 0;
#pragma GCC unroll 4
  for (int y = 0; y < kTextureCell; ++y) {
    brightness += rows[y][x];
    across += difference(rows[y][x], rows[y][right]);
    down += difference(rows[y][x], rows[y + 1][x]);
    falling += difference(rows[y][x], rows[y + 1][right]);
    rising += difference(rows[y + 1][x], rows[y][right]);
    darkest = smaller(darkest, rows[y][x]), brightest = larger(brightest, rows[y][x]);
  }
  out.sums.row(kBrightness)[column] = brightness;
  out.sums.row(kAcross)[column] = across, out.sums.row(kDown)[column] = down;
  out.sums.row(kFalling)[column] = falling, out.sums.row(kRising)[column] = rising;
  out.bytes.row(kDarkest)[column] = darkest, out.bytes.row(kBrightest)[column] = brightest;
}

namespace hot {

EDGE_KERNEL void sum_columns(Gray frame, int top, const Strip& strip) {
  const uint8_t* const rows[] = {frame.clamped_row(top), frame.clamped_row(top + 1),
                                 frame.clamped_row(top + 2), frame.clamped_row(top + 3),
                                 frame.clamped_row(top + 4)};
  const Strip columns = strip;
  const int last = frame.width - 1;
  for_each_in_blocks(0, last, [&](int x) { sum_column(rows, x, x + 1, columns, x); });
  for (int x = last; x < columns.sums.width; ++x) sum_column(rows, last, last, columns, x);
}

EDGE_KERNEL void add_fours(const uint16_t* __restrict columns, int count, uint16_t* __restrict cells) {
  for (int x = 0; x < count; ++x) {
    cells[x] = uint16_t(columns[4 * x] + columns[4 * x + 1] + columns[4 * x + 2] + columns[4 * x + 3]);
  }
}

EDGE_KERNEL void describe_cells(Gray columns, const Strip& strip, uint8_t* means) {
  const Plane<uint16_t> sums = strip.sums;
  const GrayOut bytes = strip.bytes;
  for_each_in_blocks(0, sums.width, [&](int x) {
    const uint16_t brightness = sums.row(kBrightness)[x], across = sums.row(kAcross)[x],
                   down = sums.row(kDown)[x], falling = sums.row(kFalling)[x], rising = sums.row(kRising)[x];
    const float total = float(uint16_t(across + down + falling + rising + kFlattest)), share = 125 / total;
    bytes.row(kTone)[x] = uint8_t(logarithm(float(uint16_t(brightness + kBlack)), 5) - 11 * 32);
    bytes.row(kEnergy)[x] = smaller(uint8_t(logarithm(total, 4) - 5 * 16), 127);
    // One straight edge gives 125 in all, at any angle.
    bytes.row(kUpright)[x] = to_byte(float(int16_t(3 * (across - down))) * share);
    bytes.row(kSlanted)[x] = to_byte(float(int16_t(2 * (falling - rising))) * share);
    const uint8_t *dark = columns.row(kDarkest) + 4 * x, *bright = columns.row(kBrightest) + 4 * x;
    bytes.row(kDarkest)[x] = smaller(smaller(dark[0], dark[1]), smaller(dark[2], dark[3]));
    bytes.row(kBrightest)[x] = larger(larger(bright[0], bright[1]), larger(bright[2], bright[3]));
    means[x] = uint8_t(uint16_t(brightness + 8) >> 4);
  });
}

// Each row of `quarters` gets four bytes of every block.
EDGE_KERNEL void describe_blocks(const Strip strips[2], GrayOut quarters) {
  const Strip upper = strips[0], lower = strips[1];
  for_each_in_blocks(0, quarters.width / 4, [&](int x) __attribute__((always_inline)) {
    const auto byte = [&](Byte which, int cell) {
      return (cell < 2 ? upper : lower).bytes.row(which)[2 * x + cell % 2];
    };
    const auto sum = [&](Sum which) {
      const uint16_t *above = upper.sums.row(which) + 2 * x, *below = lower.sums.row(which) + 2 * x;
      return uint16_t(above[0] + above[1] + below[0] + below[1]);
    };
    int16_t cos2 = 0, sin2 = 0, upright = 0, slanted = 0, sin4 = 0;
    uint8_t darkest = 255, brightest = 0;
#pragma GCC unroll 4
    for (int cell = 0; cell < 4; ++cell) {
      quarters.row(0)[4 * x + cell] = byte(kTone, cell), quarters.row(1)[4 * x + cell] = byte(kEnergy, cell);
      const int8_t u = int8_t(byte(kUpright, cell)), s = int8_t(byte(kSlanted, cell));
      cos2 += u, sin2 += s, upright += int8_t(u < 0 ? -u : u), slanted += int8_t(s < 0 ? -s : s);
      sin4 += int16_t(int16_t(u * s) + 16) >> 5;
      darkest = smaller(darkest, byte(kDarkest, cell)), brightest = larger(brightest, byte(kBrightest, cell));
    }
    const auto quarter = [](int16_t total) { return uint8_t(std::clamp<int16_t>(total >> 2, -127, 127)); };
    uint8_t *leans = quarters.row(2) + 4 * x, *shares = quarters.row(3) + 4 * x;
    leans[0] = quarter(cos2 + 2), leans[1] = quarter(sin2 + 2);
    leans[2] = quarter(upright - slanted), leans[3] = quarter(sin4 + 2);
    const uint16_t straight = sum(kAcross) + sum(kDown), diagonal = sum(kFalling) + sum(kRising);
    const float total = float(straight) + float(diagonal),
                per_level = 1 / float(uint16_t(brightest - darkest + 12));
    shares[0] = quarter(upright + slanted);
    shares[1] = to_byte(400 * (float(diagonal) - 1.3f * float(straight)) / (total + 4 * kFlattest));
    shares[2] = to_byte(5 * float(int16_t(sum(kBrightness) - 32 * (darkest + brightest))) * per_level);
    shares[3] = to_byte(1.4f * total * per_level);
  });
}

EDGE_KERNEL void interleave(Gray quarters, uint8_t* out) {
  for_each_in_blocks(0, quarters.width / 4, [=](int x) {
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part) std::memcpy(out + 16 * x + 4 * part, quarters.row(part) + 4 * x, 4);
  });
}

}  // namespace hot
}  // namespace

void describe_texture(Gray frame, GrayOut texture, GrayOut means, int threads) {
  const int blocks = divide_up(frame.width, kTextureBlock), width = blocks * kTextureBlock;
  for_bands(texture.height, threads, [&](int begin, int end) {
    thread_local Scratch<uint16_t> sums_memory[3];
    thread_local Scratch<uint8_t> bytes_memory[3], quarters_memory, means_memory;
    const auto strip = [](int index, int count) {
      return Strip{sums_memory[index].plane(count, kSums), bytes_memory[index].plane(count, kBytes)};
    };
    const Strip cells[] = {strip(0, 2 * blocks), strip(1, 2 * blocks)}, columns = strip(2, width);
    const GrayOut quarters = quarters_memory.plane(4 * blocks, 4);
    uint8_t* row_means = means_memory.get(2 * blocks);
    for (int y = begin; y < end; ++y) {
      const int filled = y * kTextureBlock < frame.height ? blocks * kTextureChannels : 0;
      std::fill(texture.row(y) + filled, texture.row(y) + texture.width, 0);
      if (!filled) continue;
      for (int half = 0; half < 2; ++half) {
        hot::sum_columns(frame, (2 * y + half) * kTextureCell, columns);
        hot::add_fours(columns.sums.data, kSums * 2 * blocks, cells[half].sums.data);
        hot::describe_cells(columns.bytes, cells[half], row_means);
        if (2 * y + half < means.height) std::copy_n(row_means, means.width, means.row(2 * y + half));
      }
      hot::describe_blocks(cells, quarters);
      hot::interleave(quarters, texture.row(y));
    }
  });
}

}  // namespace edge
