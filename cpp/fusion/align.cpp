#include "fusion/align.h"

#include <cmath>
#include <vector>

namespace edge {
namespace {

constexpr int kMostPoints = 2400;    // More add little even in the dark.
constexpr int kSearchStride = 4;     // A whole-pixel search needs only every so many of them.
constexpr int kMostSteps = 6;        // From within a pixel, three are usual.
constexpr float kSettled = 0.02f;    // Pixels; a smaller step ends the refinement.
constexpr float kLeastWeight = .3f;  // In frames; a tone with less has only been seen through glare.
constexpr float kShiftDoubt = 1.5f;  // Pixels by which the search can be wrong, which holds bars lengthwise.
constexpr float kShapeDoubt = .15f;  // Pixels by which a label's rim usually moves against its centre.
constexpr float kOutlier = 2.5f;     // Deviations, at which a point counts half.
constexpr int kUnknowns = 6;

struct Point {
  float x, y;  // from the centre
  float tone, slope_x, slope_y;
};

struct Seen {
  float tone, weight;
};

std::vector<Point> choose_points(Tones tones, Tones weights) {
  const float area = float(tones.width) * tones.height, step = std::max(1.f, area / kMostPoints);
  std::vector<Point> points;
  // Scattered by the golden ratio, so that they do not keep step with the modules.
  for (int index = 0; index < area / step; ++index) {
    const double jitter = index * 0.6180339887;
    const int place = int((index + (step > 1 ? jitter - int(jitter) : 0)) * step);
    const int x = place % tones.width, y = place / tones.width;
    if (x < 1 || y < 1 || x >= tones.width - 1 || y >= tones.height - 1) continue;
    const float *w = weights.row(y) + x, *t = tones.row(y) + x;
    if (std::min({w[-1], w[1], w[-weights.stride], w[weights.stride]}) < kLeastWeight) continue;
    points.push_back({x - tones.width / 2.f, y - tones.height / 2.f, t[0], (t[1] - t[-1]) / 2,
                      (t[tones.stride] - t[-tones.stride]) / 2});
  }
  return points;
}

// The weighted line through pairs of a known tone and a seen one.
struct Fit {
  double n = 1e-6, t = 0, s = 0, tt = 0, ss = 0, ts = 0;

  void add(float tone, Seen seen) {
    const float wt = seen.weight * tone, ws = seen.weight * seen.tone;
    n += seen.weight, t += wt, s += ws, tt += wt * tone, ss += ws * seen.tone, ts += wt * seen.tone;
  }
  double covariance() const { return (ts - t * s / n) / n; }
  double known_variance() const { return std::max((tt - t * t / n) / n, 1e-3); }
  double seen_variance() const { return std::max((ss - s * s / n) / n, 1e-3); }
  float correlation() const { return covariance() / std::sqrt(known_variance() * seen_variance()); }
  float gain() const { return covariance() / known_variance(); }
  float offset() const { return (s - gain() * t) / n; }
  float unexplained() const { return std::max(seen_variance() - gain() * covariance(), 1.); }
};

Seen look(Gray picture, Gray clear, const Affine& a, const Point& point) {
  const float x = a[0] * point.x + a[1] * point.y + a[2], y = a[3] * point.x + a[4] * point.y + a[5];
  if (!(x >= 0 && y >= 0 && x < picture.width - 1 && y < picture.height - 1)) return {0, 0};
  const int column = int(x), row = int(y);
  const std::uint8_t *above = picture.row(row) + column, *below = above + picture.stride;
  const float right = x - column, upper = above[0] + right * (above[1] - above[0]);
  const float lower = below[0] + right * (below[1] - below[0]);
  return {upper + (y - row) * (lower - upper), clear.row(row)[column] / 255.f};
}

void search(const std::vector<Point>& points, Gray picture, Gray clear, Affine& a, int radius) {
  const int side = 2 * radius + 1;
  std::vector<Fit> fits(side * side);
  for (std::size_t index = 0; index < points.size(); index += kSearchStride) {
    const Point& p = points[index];
    const float x = a[0] * p.x + a[1] * p.y + a[2] + 0.5f - radius;
    const float y = a[3] * p.x + a[4] * p.y + a[5] + 0.5f - radius;
    if (!(x >= 0 && y >= 0 && x < picture.width - side && y < picture.height - side)) continue;
    for (int row = 0; row < side; ++row) {
      const std::uint8_t *tone = picture.row(int(y) + row) + int(x), *ok = clear.row(int(y) + row) + int(x);
      for (int column = 0; column < side; ++column)
        fits[row * side + column].add(p.tone, {float(tone[column]), ok[column] / 255.f});
    }
  }
  const auto merit = [&](int index) {  // Of like matches, as along bars, the nearest wins.
    return fits[index].correlation() - 0.01f * std::hypot(index % side - radius, index / side - radius);
  };
  int best = side * side / 2;
  for (int index = 0; index < side * side; ++index) best = merit(index) > merit(best) ? index : best;
  a[2] += best % side - radius, a[5] += best / side - radius;
}

// Gauss-Jordan on a positive definite system, whose last column becomes the solution.
void solve(double (&system)[kUnknowns][kUnknowns + 1]) {
  for (int pivot = 0; pivot < kUnknowns; ++pivot) {
    for (int column = kUnknowns; column >= pivot; --column) system[pivot][column] /= system[pivot][pivot];
    for (int row = 0; row < kUnknowns; ++row) {
      for (int column = kUnknowns; column >= pivot && row != pivot; --column)
        system[row][column] -= system[row][pivot] * system[pivot][column];
    }
  }
}

}  // namespace

Alignment align(Tones tones, Tones weights, Gray picture, Gray clear, Affine a, int radius) {
  const std::vector<Point> points = choose_points(tones, weights);
  const float half_x = tones.width / 2.f, half_y = tones.height / 2.f, rim = std::hypot(half_x, half_y);
  const auto move_origin = [&](float x, float y) {
    a[2] += a[0] * x + a[1] * y, a[5] += a[3] * x + a[4] * y;
  };
  move_origin(half_x, half_y);
  search(points, picture, clear, a, radius);

  std::vector<Seen> seen(points.size());
  Fit fit;
  double moved[kUnknowns] = {};
  for (int step = 0; step < kMostSteps; ++step) {
    fit = {};
    for (std::size_t i = 0; i < points.size(); ++i)
      fit.add(points[i].tone, seen[i] = look(picture, clear, a, points[i]));
    const float gain = fit.gain(), offset = fit.offset(), variance = fit.unexplained();
    if (!(gain > 0)) break;
    float sums[kUnknowns][8] = {};
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point& p = points[i];
      const float error = gain * p.tone + offset - seen[i].tone, x = p.x / rim, y = p.y / rim;
      const float weight = seen[i].weight / (variance + error * error / (kOutlier * kOutlier));
      const float gx = gain * p.slope_x, gy = gain * p.slope_y;
      const float terms[8] = {gx * x, gx * y, gx, gy * x, gy * y, gy, error, 0};
      for (int row = 0; row < kUnknowns; ++row)
        for (int column = 0; column < 8; ++column) sums[row][column] += weight * terms[row] * terms[column];
    }
    double system[kUnknowns][kUnknowns + 1];
    for (int row = 0; row < kUnknowns; ++row) {
      std::copy_n(sums[row], kUnknowns + 1, system[row]);
      const float doubt = row % 3 == 2 ? kShiftDoubt : kShapeDoubt;
      system[row][row] += 1 / (doubt * doubt), system[row][kUnknowns] -= moved[row] / (doubt * doubt);
    }
    solve(system);
    float d[kUnknowns], largest = 0;
    for (int k = 0; k < kUnknowns; ++k) {
      moved[k] += d[k] = system[k][kUnknowns];
      largest = std::max(largest, std::abs(d[k]));
      if (k % 3 != 2) d[k] /= rim;
    }
    const Affine was = a;
    for (int k = 0; k < kUnknowns; ++k) a[k] += was[k / 3 * 3] * d[k % 3] + was[k / 3 * 3 + 1] * d[k % 3 + 3];
    if (largest < kSettled) break;
  }
  move_origin(-half_x, -half_y);
  return {a, fit.correlation(), fit.gain(), fit.offset()};
}

}  // namespace edge
