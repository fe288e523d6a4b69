#include "tracking/follow.h"

#include <array>
#include <cmath>

namespace edge {
namespace {

constexpr int kMeanRadius = 3;  // Samples. Light changes more slowly than this.
constexpr float kLeastLight =
    64 * kToneUnit;                   // Added to the mean, or noise in the dark would pass for detail.
constexpr float kMostSpreads = 2.5f;  // Beyond it a sample is clipped, or glare's edge would outvote a code.
constexpr float kPenaltyAtRadius = 0.1f;  // Of two like things, the nearer one is meant.
constexpr float kLeastGain = 0.1f;        // The share of the residual that a change of shape must explain.
constexpr float kLeastVisibleToReshape = 0.55f;
constexpr float kDamping = 0.01f;  // Holds the forecast in directions that bars leave open.

// Tones relative to their local mean, within ±510, with 0 where `seen` is 0.
struct Relief {
  Plane<int16_t> heights, seen;
};

namespace hot {

EDGE_KERNEL int32_t dot(const int16_t* one, const int16_t* other, int count) {
  int32_t sum = 0;
  for (int index = 0; index < count; ++index) sum += one[index] * other[index];
  return sum;
}

// `sums` holds totals of the tone and, from bit 20 on, of the count of samples that are seen.
EDGE_KERNEL void subtract_means(int16_t* __restrict tones, int16_t* __restrict seen, const uint32_t* top,
                                const uint32_t* bottom, int count) {
  constexpr int kSide = 2 * kMeanRadius + 1;
  for (int x = 0; x < count; ++x) {
    const int32_t box = bottom[x + kSide] - bottom[x] - top[x + kSide] + top[x];
    const float mean = float(box & 0xFFFFF) / float(std::max(box >> 20, 1));
    seen[x] = tones[x] != kUnseen;
    tones[x] = int16_t((tones[x] - mean) * 128 / (mean + kLeastLight)) * seen[x];
  }
}

EDGE_KERNEL void scale_and_clip(const int16_t* heights, float* pattern, float gain, int count) {
  for (int index = 0; index < count; ++index) {
    pattern[index] = std::min(std::max(heights[index] * gain, -kMostSpreads), kMostSpreads);
  }
}

}  // namespace hot

Relief measure_relief(const Level& level, Area area, int width, int height) {
  thread_local Scratch<int16_t> heights_memory, seen_memory;
  thread_local Scratch<uint32_t> sums_memory;
  const Relief relief{heights_memory.plane(width, height), seen_memory.plane(width, height)};
  sample_grid(level, area, relief.heights);
  const auto sums = sums_memory.plane(width + 2 * kMeanRadius + 1, height + 1);
  std::fill_n(sums.row(0), sums.width, 0);
  for (int y = 0; y < height; ++y) {
    const int16_t* tones = relief.heights.row(y);
    const uint32_t* above = sums.row(y) + kMeanRadius + 1;
    uint32_t* row = std::fill_n(sums.row(y + 1), kMeanRadius + 1, 0);
    uint32_t sum = 0;
    for (int x = 0; x < width; ++x)
      row[x] = above[x] + (sum += tones[x] == kUnseen ? 0 : tones[x] + (1 << 20));
    std::fill_n(row + width, kMeanRadius, row[width - 1]);
  }
  for (int y = 0; y < height; ++y) {
    hot::subtract_means(relief.heights.row(y), relief.seen.row(y), sums.clamped_row(y - kMeanRadius),
                        sums.clamped_row(y + kMeanRadius + 1), width);
  }
  return relief;
}

// The frame in a stencil's terms.
struct View {
  const float* pattern;
  const int16_t* seen;
};

View take_view(const Level& level, Area area, int width, int height) {
  thread_local Scratch<float> memory;
  const int count = width * height;
  const Relief relief = measure_relief(level, area, width, height);
  const float energy = hot::dot(relief.heights.data, relief.heights.data, count);
  const float seen = hot::dot(relief.seen.data, relief.seen.data, count);
  float* pattern = memory.get(count);
  hot::scale_and_clip(relief.heights.data, pattern, std::sqrt(seen / (energy + seen + 1)), count);
  return {pattern, relief.seen.data};
}

// From the middle one of three scores, where the parabola through them peaks.
float summit(float before, float middle, float after) {
  const float bend = 2 * middle - before - after;
  return bend > 1e-4f ? std::clamp((after - before) / (2 * bend), -0.5f, 0.5f) : 0;
}

// The best shift, in samples.
Place search(const Level& level, const Stencil& known, Area area, int radius) {
  thread_local Scratch<int16_t> weights_memory;
  thread_local Scratch<float> energy_memory, score_memory;
  const int columns = known.pattern.width, rows = known.pattern.height, side = 2 * radius + 1;
  const int width = columns + 2 * radius, height = rows + 2 * radius;
  area.across *= float(width) / columns;
  area.down *= float(height) / rows;
  const Plane<int16_t> window = measure_relief(level, area, width, height).heights;

  // With the window's stride, each shift is one long product.
  const int length = (rows - 1) * width + columns;
  int16_t* weights = weights_memory.get(length);
  std::fill_n(weights, length, 0);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) weights[y * width + x] = int16_t(32 * known.pattern.row(y)[x]);
  }
  const float weights_energy = hot::dot(weights, weights, length) + 1.f;

  const auto energies = energy_memory.plane(side, height + 1);
  std::fill_n(energies.row(0), side, 0);
  for (int y = 0; y < height; ++y) {
    const int16_t* row = window.row(y);
    int32_t sum = hot::dot(row, row, columns - 1);
    for (int x = 0; x < side; ++x) {
      sum += row[x + columns - 1] * row[x + columns - 1];
      energies.row(y + 1)[x] = energies.row(y)[x] + sum;
      sum -= row[x] * row[x];
    }
  }
  const auto scores = score_memory.plane(side, side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const float energy = std::max(energies.row(y + rows)[x] - energies.row(y)[x], 0.f) + columns * rows;
      scores.row(y)[x] = hot::dot(weights, window.row(y) + x, length) / std::sqrt(weights_energy * energy);
    }
  }
  // Only peaks compete, or the penalty would drag the match along a code's bars.
  Place shift = 0;
  float best = -1;
  for (int y = 1; y < side - 1; ++y) {
    for (int x = 1; x < side - 1; ++x) {
      const float* score = scores.row(y) + x;
      if (*score <= best || *score < std::max({score[-1], score[1], score[-side], score[side]})) continue;
      const Place peak(x - radius, y - radius);
      const float merit = *score - kPenaltyAtRadius * std::sqrt(std::norm(peak)) / radius;
      if (merit <= best) continue;
      best = merit;
      shift = peak + Place(summit(score[-1], *score, score[1]), summit(score[-side], *score, score[side]));
    }
  }
  return shift;
}

// Least squares for a small move: shifts right and down, then each of them growing with u and with v, which
// run from -1/2 to 1/2 over the stencil.
struct Equations {
  float left[6][6], right[6];
  float correlation, visible, residual;
};

Equations set_up(const Stencil& known, View view) {
  const int width = known.pattern.width, height = known.pattern.height;
  const float* pattern = known.pattern.data;
  thread_local Scratch<float> memory;
  float* shared = memory.get(width * height);
  Four totals{};
  float known_count = 0;
  for (int index = 0; index < width * height; ++index) {
    const float is_known = known.views.data[index] > 0, was = pattern[index], now = view.pattern[index];
    known_count += is_known;
    shared[index] = is_known * view.seen[index];
    totals += Four{was * now, was * was, now * now, 1} * shared[index];
  }
  Equations equations{};
  equations.correlation = totals[0] / std::sqrt(totals[1] * totals[2] + 1e-3f);
  equations.visible = totals[3] / std::max(known_count, 1.f);
  const float gain = std::sqrt((totals[1] + 1e-3f) / (totals[2] + 1e-3f));

  // Sums of xx, xy, yy and the squared error, and of the error times each slope, under powers of u and v.
  Four slopes[3][3]{}, errors[2]{};
  for (int y = 1; y < height - 1; ++y) {
    Four by_u[3]{}, row_errors{};
    for (int x = 1, at = y * width + 1; x < width - 1; ++x, ++at) {
      if (shared[at] * shared[at - 1] * shared[at + 1] * shared[at - width] * shared[at + width] == 0)
        continue;
      const auto slope = [&](int step) {
        return (pattern[at + step] - pattern[at - step] +
                gain * (view.pattern[at + step] - view.pattern[at - step])) /
               4;
      };
      const float right = slope(1), down = slope(width), error = pattern[at] - gain * view.pattern[at];
      const float u = (x + 0.5f) / width - 0.5f;
      const Four products = Four{right, right, down, error} * Four{right, down, down, error};
      by_u[0] += products, by_u[1] += products * u, by_u[2] += products * (u * u);
      row_errors += Four{right, down, right * u, down * u} * error;
    }
    const float v = (y + 0.5f) / height - 0.5f;
    for (int power = 0; power < 3; ++power) {
      slopes[power][0] += by_u[power], slopes[power][1] += by_u[power] * v,
          slopes[power][2] += by_u[power] * (v * v);
    }
    errors[0] += row_errors, errors[1] += row_errors * v;
  }
  for (int one = 0; one < 6; ++one) {
    for (int other = 0; other < 6; ++other) {
      equations.left[one][other] =
          slopes[(one / 2 == 1) + (other / 2 == 1)][(one / 2 == 2) + (other / 2 == 2)][one % 2 + other % 2];
    }
    equations.left[one][one] += kDamping * (slopes[0][0][0] + slopes[0][0][2] + 1) * (one < 2 ? 1 : 1.f / 12);
    equations.right[one] = errors[one / 4][one % 4];
  }
  equations.residual = slopes[0][0][3];
  return equations;
}

struct Move {
  std::array<float, 6> terms;
  float explained;
};

// For the first `count` unknowns.
Move solve(Equations equations, int count) {
  Move move{};
  auto& [left, right, correlation, visible, residual] = equations;
  for (int pivot = 0; pivot < count; ++pivot) {
    move.explained += right[pivot] * right[pivot] / left[pivot][pivot];
    for (int row = pivot + 1; row < count; ++row) {
      const float factor = left[row][pivot] / left[pivot][pivot];
      for (int column = pivot; column < count; ++column) left[row][column] -= factor * left[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (int row = count - 1; row >= 0; --row) {
    for (int column = row + 1; column < count; ++column) right[row] -= left[row][column] * move.terms[column];
    move.terms[row] = right[row] / left[row][row];
  }
  return move;
}

}  // namespace

Match follow(const Level& level, const Stencil& known, Area area, int radius) {
  constexpr int kMostRounds = 3;
  constexpr float kOvershoot = 1.4f;  // Differences of neighbours understate the slopes of a fine pattern.
  const int width = known.pattern.width, height = known.pattern.height;
  const auto in_frame = [&](float right, float down) {
    return area.across * (right / width) + area.down * (down / height);
  };
  if (radius) {
    const Place shift = search(level, known, area, radius);
    area.centre += in_frame(shift.real(), shift.imag());
  }
  Match best{area, -1, 0};
  for (int round = 0; round < kMostRounds; ++round) {
    const Equations equations = set_up(known, take_view(level, area, width, height));
    if (equations.correlation <= best.correlation) break;
    best = {area, equations.correlation, equations.visible};
    const Move shifted = solve(equations, 2), reshaped = solve(equations, 6);
    const bool reshapes =
        equations.visible > kLeastVisibleToReshape &&
        reshaped.explained - shifted.explained > kLeastGain * (equations.residual - shifted.explained);
    auto terms = (reshapes ? reshaped : shifted).terms;
    for (float& term : terms) term = std::clamp(term / kOvershoot, -2.f, 2.f);
    area = {area.centre + in_frame(terms[0], terms[1]), area.across + in_frame(terms[2], terms[3]),
            area.down + in_frame(terms[4], terms[5])};
    if (std::all_of(terms.begin(), terms.end(), [](float term) { return std::abs(term) < 0.15f; })) {
      best.area = area;  // So small a move needs no check.
      break;
    }
  }
  return best;
}

float learn(const Level& level, const Stencil& known, Area area, float most_views, bool forgets) {
  const int count = known.pattern.width * known.pattern.height;
  const View view = take_view(level, area, known.pattern.width, known.pattern.height);
  int wanting = 0;
  for (int index = 0; index < count; ++index) {
    float &pattern = known.pattern.data[index], &views = known.views.data[index];
    if (view.seen[index] && (forgets || views < most_views)) {
      views = std::min(views + 1, most_views);
      pattern += (view.pattern[index] - pattern) / views;
    }
    wanting += views < most_views;
  }
  return float(wanting) / count;
}

}  // namespace edge
