#include "matrix/pitch.h"

#include <array>

namespace edge {
namespace {

constexpr int kSide = 64, kPatch = kSide + 1;
constexpr int kLeastCycles = 4, kMostCycles = 30;
constexpr float kLeastPitch = 1.3f;  // Below it, the pixels themselves are the strongest wave.

using Square = float[kSide][kSide];
struct Spectrum {
  alignas(32) Square real, imaginary;
};

struct Tables {
  float cos[kSide], sin[kSide], taper[kSide];
  int reversed[kSide];
  uint8_t radius[kSide][kSide];

  Tables() {
    for (int i = 0; i < kSide; ++i) {
      cos[i] = std::cos(2 * kPi * i / kSide), sin[i] = -std::sin(2 * kPi * i / kSide);
      taper[i] = std::sin(kPi * (i + 0.5f) / kSide);
      reversed[i] = 0;
      for (int bit = 1; bit < kSide; bit *= 2) reversed[i] = 2 * reversed[i] + bool(i & bit);
      for (int j = 0; j < kSide; ++j) radius[i][j] = uint8_t(std::sqrt(float(i * i + j * j)) + 0.5f);
    }
  }
};
const Tables kTables;

inline Vec gradient(const float* patch, int x, int y) {
  const float* corner = patch + y * kPatch + x;
  const float falling = corner[kPatch + 1] - corner[0], rising = corner[1] - corner[kPatch];
  return {falling + rising, falling - rising};
}

}  // namespace

namespace hot {

// Four times the gradients' angle is the same for all four sides of a module. This is its mean direction.
EDGE_KERNEL Vec fourfold_direction(const float* patch) {
  float cos[kSide] = {}, sin[kSide] = {}, energy[kSide] = {};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Vec g = gradient(patch, x, y);
      const float cos2 = g.x * g.x - g.y * g.y, sin2 = 2 * g.x * g.y, scale = 1 / (g.x * g.x + g.y * g.y + 1);
      cos[x] += (cos2 * cos2 - sin2 * sin2) * scale, sin[x] += 2 * cos2 * sin2 * scale;
      energy[x] += g.x * g.x + g.y * g.y;
    }
  }
  for (int x = 1; x < kSide; ++x) cos[0] += cos[x], sin[0] += sin[x], energy[0] += energy[x];
  return Vec{cos[0], sin[0]} * (1 / (energy[0] + 1));
}

// Rising edges are the real part and falling ones the imaginary, since spread ink moves them apart.
EDGE_KERNEL void edges_along(const float* patch, Vec direction, Spectrum& __restrict edges) {
  float sums[2][kSide] = {};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Vec g = gradient(patch, x, y);
      const float slope = g.x * direction.x + g.y * direction.y;
      const float energy = slope * slope * kTables.taper[x] * kTables.taper[y];
      sums[0][x] += edges.real[y][x] = slope > 0 ? energy : 0;
      sums[1][x] += edges.imaginary[y][x] = slope > 0 ? 0 : energy;
    }
  }
  float taper = kTables.taper[0];
  for (int x = 1; x < kSide; ++x)
    sums[0][0] += sums[0][x], sums[1][0] += sums[1][x], taper += kTables.taper[x];
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const float share = kTables.taper[x] * (kTables.taper[y] / (taper * taper));
      edges.real[y][x] -= sums[0][0] * share, edges.imaginary[y][x] -= sums[1][0] * share;
    }
  }
}

// An FFT of every column at once, which leaves the rows in bit-reversed order. OpenCV's is scalar on Arm.
EDGE_KERNEL void transform_columns(Spectrum& s) {
  for (int half = kSide / 2; half > 0; half /= 2) {
    for (int a = 0; a < kSide; ++a) {
      if (a & half) continue;
      const int b = a + half, turn = (a & (half - 1)) * (kSide / 2 / half);
      const float cos = kTables.cos[turn], sin = kTables.sin[turn];
#pragma GCC ivdep
      for (int x = 0; x < kSide; ++x) {
        const float real = s.real[a][x] - s.real[b][x], imaginary = s.imaginary[a][x] - s.imaginary[b][x];
        s.real[a][x] += s.real[b][x], s.imaginary[a][x] += s.imaginary[b][x];
        s.real[b][x] = real * cos - imaginary * sin, s.imaginary[b][x] = real * sin + imaginary * cos;
      }
    }
  }
}

}  // namespace hot

namespace {

struct Wave {
  Vec cycles;  // across the window
  float strength, merit;
};

using Block = std::array<Four, 4>;

Block transposed_block(const Square& values, int y, int x) {
  const auto row = [&](int index) { return load<Four>(&values[y + index][x]); };
  const auto low = [](Four a, Four b) { return Four{a[0], b[0], a[1], b[1]}; };
  const auto high = [](Four a, Four b) { return Four{a[2], b[2], a[3], b[3]}; };
  const Four a = low(row(0), row(2)), b = low(row(1), row(3)), c = high(row(0), row(2)),
             d = high(row(1), row(3));
  return {low(a, b), high(a, b), low(c, d), high(c, d)};
}

void transpose(Square& values) {
  for (int y = 0; y < kSide; y += 4) {
    for (int x = 0; x <= y; x += 4) {
      const Block below = transposed_block(values, y, x), above = transposed_block(values, x, y);
      for (int row = 0; row < 4; ++row) {
        std::memcpy(&values[x + row][y], &below[row], sizeof(Four));
        std::memcpy(&values[y + row][x], &above[row], sizeof(Four));
      }
    }
  }
}

// The repetitions of edges within 27° of `direction`.
std::vector<Wave> find_waves(const float* patch, Vec direction, int most_cycles) {
  Spectrum s;
  hot::edges_along(patch, direction, s);
  hot::transform_columns(s);
  transpose(s.real), transpose(s.imaginary);
  hot::transform_columns(s);
  const auto one_sided = [&](int x, int y) {
    const int row = kTables.reversed[x & (kSide - 1)], column = kTables.reversed[y & (kSide - 1)];
    return s.real[row][column] * s.real[row][column] + s.imaginary[row][column] * s.imaginary[row][column];
  };
  const auto power = [&](int x, int y) { return one_sided(x, y) + one_sided(-x, -y); };

  // The strongest bin on each ring, and the mean of the ring.
  struct Ring {
    float peak, sum;
    int count, major, minor;
  } rings[kMostCycles + 1] = {};
  const bool steep = std::abs(direction.y) > std::abs(direction.x);
  const float slope = steep ? direction.x / direction.y : direction.y / direction.x;
  const float low = (slope - 0.5f) / (1 + 0.5f * slope), high = (slope + 0.5f) / (1 - 0.5f * slope);
  for (int major = 2; major <= kMostCycles; ++major) {
    const int last = std::min(int(std::floor(high * major)), kMostCycles);
    for (int minor = std::max(int(std::ceil(low * major)), -kMostCycles); minor <= last; ++minor) {
      const int radius = kTables.radius[major][std::abs(minor)];
      if (radius > kMostCycles) continue;
      Ring& ring = rings[radius];
      const float value = steep ? power(minor, major) : power(major, minor);
      const int higher = -int(value > ring.peak);  // As a mask, since a branch here is a toss of a coin.
      ring.major ^= higher & (ring.major ^ major), ring.minor ^= higher & (ring.minor ^ minor);
      ring.peak = std::max(ring.peak, value), ring.sum += value, ++ring.count;
    }
  }

  const auto summit = [](float before, float at, float after) {
    const float rise = std::log((at + 1) / (before + 1)), fall = std::log((at + 1) / (after + 1));
    return std::clamp(0.5f * (rise - fall) / std::max(rise + fall, 1e-3f), -0.6f, 0.6f);
  };
  std::vector<Wave> waves;
  for (int radius = kLeastCycles; radius <= most_cycles; ++radius) {
    const auto [peak, sum, count, major, minor] = rings[radius];
    const int x = steep ? minor : major, y = steep ? major : minor;
    // Blur makes the spectrum fall steeply, so a peak is measured against the rings around it.
    float around = 1e-3f;
    int bins = 0;
    for (int other = std::max(kLeastCycles, radius - 5); other <= std::min(kMostCycles, radius + 4);
         ++other) {
      if (std::abs(other - radius) > 1) around += rings[other].sum, bins += rings[other].count;
    }
    const float strength = peak * bins / around;
    if (strength < 3) continue;
    const float left = power(x - 1, y), right = power(x + 1, y), up = power(x, y - 1), down = power(x, y + 1);
    if (peak < std::max({left, right, up, down})) continue;
    const Vec cycles{x + summit(left, peak, right), y + summit(up, peak, down)};
    const float sign = cycles.x * direction.x + cycles.y * direction.y < 0 ? -1 : 1;
    // Harmonics of sharp edges stand out as well as the modules do, but have less power.
    waves.push_back({cycles * sign, strength, std::log(strength) + 0.7f * std::log(peak)});
  }
  return waves;
}

float squared_log_ratio(Vec a, Vec b) {
  const float ratio = std::log(a.length() / b.length());
  return ratio * ratio;
}

// The best pair of waves near `angle` and across it, if it is better than `best`.
void improve(Pitch& best, const float* patch, const Axes& window, float angle) {
  const auto waves = [&](Vec direction) {
    const float pixels = window.step(direction.x, direction.y).length();
    return find_waves(patch, direction, int(std::min<float>(pixels / kLeastPitch, kMostCycles)));
  };
  const float cos = std::cos(angle), sin = std::sin(angle);
  const std::vector<Wave> acrosses = waves({cos, sin}),
                          downs = acrosses.empty() ? acrosses : waves({-sin, cos});
  for (const Wave& across : acrosses) {
    for (const Wave& down : downs) {
      const Vec a = across.cycles, d = down.cycles;
      const float area = a.cross(d), sine = area / (a.length() * d.length());
      const Axes module{window.origin, window.step(d.y, -d.x) * (1 / area),
                        window.step(-a.y, a.x) * (1 / area)};
      // Modules are about square, in the frame or else in the window.
      const float oblong =
          std::min({squared_log_ratio(a, d), squared_log_ratio(module.across, module.down), 0.4f});
      const float merit = across.merit + down.merit - 10 * oblong - 12 * (1 - sine * sine);
      if (sine > 0.6f && merit > best.merit) best = {module, std::min(across.strength, down.strength), merit};
    }
  }
}

}  // namespace

Pitch find_pitch(Gray frame, const Axes& window) {
  float patch[kPatch * kPatch];
  const Axes axes{window.at(-0.5f, -0.5f), window.across * (1.f / kSide), window.down * (1.f / kSide)};
  sample_patch(frame, axes, {patch, kPatch, kPatch, kPatch});
  const Vec fourfold = hot::fourfold_direction(patch);
  const float angle = std::atan2(fourfold.y, fourfold.x) / 4;
  Pitch best{window, 0, 0};
  improve(best, patch, window, angle);
  // Round dots have edges every way, which tell nothing of their rows.
  if (fourfold.length() < 0.12f) improve(best, patch, window, angle + kPi / 4);
  return best;
}

}  // namespace edge
