// Rows are blended first, which needs no shuffling, so that only the fewer rows left are narrowed.
#include "common/shrink.h"

#include "common/kernel.h"

namespace edge {
namespace {

using Bytes = uint8_t __attribute__((vector_size(16)));
using Words = uint16_t __attribute__((vector_size(16)));
constexpr int kGroup = 8;      // output pixels a shuffle
constexpr int kMaxFactor = 4;  // beyond it, a group's input would not fit in two vectors
constexpr int kMaxPairs = 3;   // of taps, at that factor

// The input pixels under one output pixel.
struct Footprint {
  int64_t begin, end;  // in 1/256 of an input pixel

  Footprint(int index, int inputs, int outputs)
      : begin(int64_t{256} * index * inputs / outputs), end(int64_t{256} * (index + 1) * inputs / outputs) {}
  int first() const { return int(begin / 256); }
  int count() const { return int((end + 255) / 256) - first(); }
  // The weights of all taps add up to exactly 256.
  uint16_t weight(int tap) const { return uint16_t(share_before(tap + 1) - share_before(tap)); }

 private:
  int share_before(int tap) const {
    const int covered = int(std::clamp<int64_t>(int64_t{256} * (first() + tap), begin, end) - begin);
    return int((covered * 256u + unsigned(end - begin) / 2) / unsigned(end - begin));
  }
};

struct Group {
  Bytes picks;  // for each output pixel, its first two taps, counted from `start`
  Words weights[2 * kMaxPairs];
  int start;
};

// How a row is narrowed. It is kept from frame to frame.
struct Plan {
  int inputs = 0, outputs = 0, pairs = 0;
  std::vector<Group> groups;

  void prepare(int from, int to) {
    if (from == inputs && to == outputs) return;
    inputs = from, outputs = to, pairs = 1;
    groups.assign(divide_up(to, kGroup), Group{});
    for (int x = 0; x < to; ++x) {
      const Footprint footprint(x, from, to);
      Group& group = groups[x / kGroup];
      const int lane = x % kGroup;
      if (lane == 0) group.start = footprint.first();
      group.picks[2 * lane] = uint8_t(footprint.first() - group.start);
      group.picks[2 * lane + 1] = group.picks[2 * lane] + 1;
      for (int tap = 0; tap < footprint.count(); ++tap) group.weights[tap][lane] = footprint.weight(tap);
      pairs = std::max(pairs, divide_up(footprint.count(), 2));
    }
  }
};

template <int kPairs>
__attribute__((always_inline)) inline void narrow_groups(const uint8_t* row, const Group* groups, int count,
                                                         uint8_t* out) {
  using Half = uint8_t __attribute__((vector_size(kGroup)));
  for (int index = 0; index < count; ++index) {
    const Group& group = groups[index];
    Words sum = Words{} + 128;
    for (int pair = 0; pair < kPairs; ++pair) {
      const uint8_t* window = row + group.start + 2 * pair;
#ifdef __clang__
      Bytes picked;
      for (int lane = 0; lane < 16; ++lane) picked[lane] = window[group.picks[lane]];
#else
      const Bytes picked = __builtin_shuffle(load<Bytes>(window), load<Bytes>(window + 16), group.picks);
#endif
      sum += (Words(picked) & 255) * group.weights[2 * pair] +
             (Words(picked) >> 8) * group.weights[2 * pair + 1];
    }
    const Half pixels = __builtin_convertvector(sum >> 8, Half);
    std::memcpy(out + index * kGroup, &pixels, kGroup);
  }
}

namespace hot {

EDGE_KERNEL void blend_rows(Gray frame, Footprint rows, uint16_t* __restrict sums, uint8_t* __restrict out) {
  const int width = frame.width, count = rows.count();
  // Three rows a pass: up to a factor of two, and at three, one pass does it all.
  for (int tap = 0; tap < count; tap += 3) {
    const uint8_t *a = frame.row(rows.first() + tap), *b = frame.clamped_row(rows.first() + tap + 1),
                  *c = frame.clamped_row(rows.first() + tap + 2);
    const uint16_t wa = rows.weight(tap), wb = rows.weight(tap + 1), wc = rows.weight(tap + 2);
    const auto blend = [&](int x) { return uint16_t(a[x] * wa + b[x] * wb + c[x] * wc); };
    if (count == 2 && wa == wb) {
      for_each_in_blocks(0, width, [&](int x) { out[x] = uint8_t((a[x] + b[x] + 1) >> 1); });
    } else if (count <= 3) {
      for_each_in_blocks(0, width, [&](int x) { out[x] = uint16_t(blend(x) + 128) >> 8; });
    } else if (tap == 0) {
      for_each_in_blocks(0, width, [&](int x) { sums[x] = blend(x) + 128; });
    } else if (tap + 3 < count) {
      for (int x = 0; x < width; ++x) sums[x] += blend(x);
    } else {
      for_each_in_blocks(0, width, [&](int x) { out[x] = uint16_t(sums[x] + blend(x)) >> 8; });
    }
  }
}

// Rounds down, which cancels the rounding up of the rows' mean.
EDGE_KERNEL void halve_row(const uint8_t* __restrict row, int outputs, uint8_t* __restrict out) {
  for_each_in_blocks(0, outputs, [&](int x) { out[x] = uint8_t((row[2 * x] + row[2 * x + 1]) >> 1); });
}

EDGE_KERNEL void narrow_row(const uint8_t* row, const Plan& plan, uint8_t* out) {
  const int count = int(plan.groups.size());
  if (plan.pairs == 1) narrow_groups<1>(row, plan.groups.data(), count, out);
  if (plan.pairs == 2) narrow_groups<2>(row, plan.groups.data(), count, out);
  if (plan.pairs == 3) narrow_groups<3>(row, plan.groups.data(), count, out);
}

}  // namespace hot
}  // namespace

void shrink(Gray frame, GrayOut small, int threads) {
  int width = frame.width, halvings = 0;
  for (; width > kMaxFactor * small.width || width % (2 * small.width) == 0; width /= 2) ++halvings;
  thread_local Plan last_plan;
  Plan& plan = last_plan;
  if (width != small.width) plan.prepare(width, small.width);

  for_bands(small.height, threads, [&](int begin, int end) {
    thread_local Scratch<uint16_t> sums_memory;
    thread_local Scratch<uint8_t> rows_memory;
    uint16_t* sums = sums_memory.get(frame.width);
    const GrayOut rows = rows_memory.plane(frame.width + 2 * sizeof(Bytes) + 2 * kMaxPairs, 2);
    for (int y = begin; y < end; ++y) {
      uint8_t *row = rows.row(0), *spare = rows.row(1);
      hot::blend_rows(frame, Footprint(y, frame.height, small.height), sums, row);
      for (int step = 1; step <= halvings; ++step, std::swap(row, spare)) {
        hot::halve_row(row, frame.width >> step, spare);
      }
      if (width != small.width) hot::narrow_row(row, plan, spare), row = spare;
      std::memcpy(small.row(y), row, small.width);
    }
  });
}

}  // namespace edge
