// Orientations are taken on every second row. A cell's patch is the 3×3 cells around it. Histograms are held
// as one row for each bin, so that counting is comparing vectors instead of scattering increments.
#include "published/yun.h"

#include <array>
#include <atomic>

#include "common/kernel.h"
#include "published/box_filter.h"

namespace edge {
namespace {

constexpr int kBins = 18;
constexpr uint8_t kNoBin = kBins;
constexpr int kSamplesPerCell = 2 * kYunCell, kSamplesPerPatch = 9 * kSamplesPerCell;
constexpr int kVector = 32;  // Rows of cells are padded to whole vectors.

namespace hot {

// Each pixel's bin of 10°. `samples` gets one row for each column of a cell.
EDGE_KERNEL void bin_row(Gray frame, int y, int16_t magnitude, uint8_t* bins, GrayOut samples) {
  const uint8_t *above = frame.clamped_row(y - 1), *row = frame.clamped_row(y),
                *below = frame.clamped_row(y + 1);
  for_each_in_blocks(1, frame.width - 1, [&](int x) {
    const Gradient gradient = scharr(above, row, below, x);
    const int16_t across = int16_t(std::abs(gradient.x)), down = int16_t(std::abs(gradient.y));
    const int16_t low = (across < down ? across : down) * 8, high = (across < down ? down : across) >> 3;
    // 64 times the tangents of 10°, 20°, 30° and 40°
    const int16_t octant = (low > int16_t(high * 11)) + (low > int16_t(high * 23)) +
                           (low > int16_t(high * 37)) + (low > int16_t(high * 54));
    const int16_t quadrant = across < down ? 8 - octant : octant;
    const int16_t bin = int16_t(gradient.x ^ gradient.y) < 0 ? kBins - 1 - quadrant : quadrant;
    bins[x] = uint8_t(int16_t(across + down) > magnitude ? bin : kNoBin);
  });
  uint8_t *s0 = samples.row(0), *s1 = samples.row(1), *s2 = samples.row(2), *s3 = samples.row(3);
  for_each_in_blocks(0, samples.width, [&](int x) {
    s0[x] = bins[4 * x], s1[x] = bins[4 * x + 1], s2[x] = bins[4 * x + 2], s3[x] = bins[4 * x + 3];
  });
}

// Votes for one bin in each cell and its left and right neighbours. Returns those of the whole row.
EDGE_KERNEL int count_bin(Gray samples, uint8_t bin, uint8_t* __restrict cells, uint8_t* __restrict out) {
  const int width = samples.width / kVector * kVector;
  uint32_t total = 0;
  for (int x = 0; x < width; ++x) {
    uint8_t votes = 0;
    for (int sample = 0; sample < kSamplesPerCell; ++sample) votes += samples.row(sample)[x] == bin;
    cells[x + 1] = votes, total += votes;
  }
  for (int x = 0; x < width; ++x) out[x] = cells[x] + cells[x + 1] + cells[x + 2];
  return int(total);
}

// The orientation of each patch whose entropy is low, else kNoBin. `counts` has three rows of cells, each
// with a row for every bin. Two neighbouring bins count as one orientation, since bars may lie between them.
EDGE_KERNEL void choose_bins(Gray counts, uint8_t min_votes, uint8_t max_entropy, uint8_t* __restrict out) {
  for (int start = 0; start < counts.width; start += kVector) {
    const auto votes = [&](int bin, int x) {
      return uint8_t(counts.row(bin)[start + x] + counts.row(kBins + bin)[start + x] +
                     counts.row(2 * kBins + bin)[start + x]);
    };
    uint8_t total[kVector] = {}, best[kVector] = {}, best_bin[kVector] = {}, previous[kVector];
    for (int x = 0; x < kVector; ++x) previous[x] = votes(kBins - 1, x);
    for (uint8_t bin = 0; bin < kBins; ++bin) {
      for (int x = 0; x < kVector; ++x) {
        const uint8_t own = votes(bin, x), pair = own + previous[x];
        best_bin[x] = pair > best[x] ? bin : best_bin[x];
        best[x] = pair > best[x] ? pair : best[x];
        total[x] += own, previous[x] = own;
      }
    }
    for (int x = 0; x < kVector; ++x) {
      const bool ordered = uint16_t((total[x] - best[x]) * 255) <= uint16_t(total[x] * max_entropy);
      out[start + x] = ordered & (best[x] >= min_votes) ? best_bin[x] : kNoBin;
    }
  }
}

// 255 where a cell's bin is principal, else 0.
EDGE_KERNEL void mark_principal(const uint8_t* __restrict bins, int count, uint32_t principal,
                                uint8_t* __restrict out) {
  for (int x = 0; x < count; ++x) out[x] = uint8_t(0 - (principal >> bins[x] & 1));
}

}  // namespace hot

using Histogram = std::array<std::atomic<int>, kBins>;

void orient_band(Gray frame, const YunRules& rules, int begin, int end, GrayOut chosen, Histogram& whole) {
  thread_local Scratch<uint8_t> bins_memory, samples_memory, cells_memory, counts_memory;
  const int width = chosen.width;
  uint8_t *bins = bins_memory.get(width * kYunCell), *cells = cells_memory.get(width + 2);
  const GrayOut samples = samples_memory.plane(width, kSamplesPerCell);
  const GrayOut counts = counts_memory.plane(width, 3 * kBins);  // the last three rows of cells, in any order
  std::fill_n(bins, width * kYunCell, kNoBin);
  cells[0] = cells[width + 1] = 0;
  std::array<int, kBins> votes{};
  for (int y = begin - 1; y <= end; ++y) {
    const int top = std::clamp(y, 0, chosen.height - 1) * kYunCell;
    for (int half = 0; half < 2; ++half) {
      hot::bin_row(frame, top + 2 * half, int16_t(32 * rules.magnitude), bins,
                   {samples.row(half * kYunCell), width, kYunCell, width});
    }
    for (uint8_t bin = 0; bin < kBins; ++bin) {
      const int count = hot::count_bin(samples, bin, cells, counts.row((y + 1) % 3 * kBins + bin));
      if (begin <= y && y < end) votes[bin] += count;
    }
    if (y <= begin) continue;
    hot::choose_bins(counts, uint8_t(std::max(1.f, rules.min_votes * kSamplesPerPatch)),
                     uint8_t(rules.max_entropy * 255), chosen.row(y - 1));
  }
  for (int bin = 0; bin < kBins; ++bin) whole[bin] += votes[bin];
}

// A bit for each pair of bins, as in choose_bins.
uint32_t principal_bins(const Histogram& whole, float share) {
  std::array<int, kBins> pairs;
  for (int bin = 0; bin < kBins; ++bin) pairs[bin] = whole[bin] + whole[(bin + kBins - 1) % kBins];
  const float least = share * float(*std::max_element(pairs.begin(), pairs.end()));
  uint32_t bits = 0;
  for (int bin = 0; bin < kBins; ++bin) bits |= uint32_t(float(pairs[bin]) >= least) << bin;
  return bits;
}

}  // namespace

void yun_map(Gray frame, const YunRules& rules, GrayOut heat, int threads) {
  thread_local Scratch<uint8_t> chosen_memory;
  const GrayOut chosen = chosen_memory.plane(round_up(heat.width, kVector), heat.height);
  Histogram whole{};
  for_bands(heat.height, threads,
            [&](int begin, int end) { orient_band(frame, rules, begin, end, chosen, whole); });
  const uint32_t principal = principal_bins(whole, rules.principal);
  for_bands(heat.height, threads, [&](int begin, int end) {
    thread_local Scratch<uint8_t> salient_memory;
    const BoxFilter filter(rules.box_radius, begin, end, heat.height);
    const GrayOut salient = salient_memory.plane(chosen.width, filter.bottom - filter.top);
    hot::mark_principal(chosen.row(filter.top), salient.width * salient.height, principal, salient.data);
    filter.apply({salient.data, heat.width, salient.height, salient.stride}, heat);
  });
}

}  // namespace edge
