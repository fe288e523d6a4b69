#include "matrix/tighten.h"

#include <complex>

namespace edge {
namespace {

using Complex = std::complex<float>;

constexpr int kPoints = 64;    // Each way, over
constexpr float kSpan = 1.9f;  // this many of the outline's sides.
constexpr int kBins = 64;
constexpr int kFarthest = 24;  // Bins from the centre; what lies further is probably other print.

struct Edge {
  Vec place;  // from the centre
  Vec slope;
  float size;
};

// Scharr's derivatives, spread over about half a module. The outline's own points come first.
std::vector<Edge> sample_edges(Gray frame, const Axes& outline, std::size_t& inner_count) {
  const float side = std::sqrt(std::abs(outline.across.cross(outline.down)));
  const int reach = int(std::clamp(side / 80 + 0.5f, 1.f, 64.f));
  std::vector<Edge> edges, outer;
  edges.reserve(kPoints * kPoints), outer.reserve(kPoints * kPoints);
  for (int row = 0; row < kPoints; ++row) {
    for (int column = 0; column < kPoints; ++column) {
      // Staggered, so that the points do not keep step with the modules.
      const float u = kSpan * ((column + (row * 3 % 8) / 8.f) / kPoints - 0.5f);
      const float v = kSpan * ((row + (column * 3 % 8) / 8.f) / kPoints - 0.5f);
      const Vec point = outline.at(u, v);
      if (!(point.x >= reach && point.y >= reach && point.x < frame.width - reach &&
            point.y < frame.height - reach))
        continue;
      const int x = int(point.x), y = int(point.y);
      uint8_t tones[3][3];
      for (int i = 0; i < 9; ++i)
        tones[i / 3][i % 3] = frame.row(y + (i / 3 - 1) * reach)[x + (i % 3 - 1) * reach];
      const Gradient g = scharr(tones[0], tones[1], tones[2], 1);
      const Vec slope{float(g.x), float(g.y)};
      (std::max(std::abs(u), std::abs(v)) < 0.55f ? edges : outer)
          .push_back({point - outline.origin, slope, slope.length()});
    }
  }
  inner_count = edges.size();
  edges.insert(edges.end(), outer.begin(), outer.end());
  return edges;
}

Complex squared(Complex z) { return {z.real() * z.real() - z.imag() * z.imag(), 2 * z.real() * z.imag()}; }

// Where the edges thin out on either side of the centre, in the sides of `axes`, along its first side.
std::pair<float, float> extent(const std::vector<Edge>& edges, Vec first, Vec second, float typical) {
  float excess[kBins] = {}, counts[kBins] = {};
  const float scale = 1 / first.cross(second);
  for (const Edge& edge : edges) {
    const float bin = (edge.place.cross(second) * scale / kSpan + 0.5f) * kBins;
    if (!(bin >= 0 && bin < kBins && std::abs(first.cross(edge.place) * scale) < 0.42f)) continue;
    excess[int(bin)] += std::min(edge.size / typical, 2.5f), ++counts[int(bin)];
  }
  const auto end = [&](int step) {
    float sum = 0, best = 0;
    int reached = kBins / 8;
    for (int distance = reached; distance < kFarthest && sum > best - 0.7f; ++distance) {
      const int bin = step > 0 ? kBins / 2 + distance : kBins / 2 - 1 - distance;
      sum += excess[bin] / (counts[bin] + 0.1f) - 0.45f;
      if (sum > best) best = sum, reached = distance + 1;
    }
    return step * reached * kSpan / kBins;
  };
  // Print nearby and blur make the edges reach too far about as often as a localizer falls short.
  return {0.5f * (end(-1) - 0.55f), 0.5f * (end(1) + 0.55f)};
}

}  // namespace

Tightened tighten(Gray frame, const Axes& outline) {
  std::size_t inner;
  const std::vector<Edge> edges = sample_edges(frame, outline, inner);
  float typical = 1e-3f;
  for (std::size_t i = 0; i < inner; ++i) typical += edges[i].size / inner;

  // Twice an edge's angle is the same for both its polarities, and four times for all sides of a module.
  std::vector<std::pair<Complex, float>> doubled(inner);
  Complex fourfold;
  float total = 0;
  for (std::size_t i = 0; i < inner; ++i) {
    const auto& [place, slope, size] = edges[i];
    const float weight = std::min(size / typical, 3.f);
    doubled[i] = {squared(Complex(slope.x, slope.y) / (size + 1e-3f)), weight * weight};
    fourfold += squared(doubled[i].first) * doubled[i].second;
    total += doubled[i].second;
  }
  Complex normal = std::polar(1.f, std::arg(fourfold) / 4);
  if (std::abs(normal.real() * outline.across.x + normal.imag() * outline.across.y) <
      0.7071f * outline.across.length()) {
    normal = {-normal.imag(), normal.real()};
  }

  // Perspective shears the modules, so each family of edges then finds its own direction.
  Complex families[2] = {squared(normal), -squared(normal)};
  float energies[2];
  for (int axis : {0, 1}) {
    for (int step = 0; step < 3; ++step) {
      Complex sum;
      for (const auto& [direction, weight] : doubled) {
        const float likeness =
            direction.real() * families[axis].real() + direction.imag() * families[axis].imag();
        sum += direction * (weight * std::max(0.f, likeness - 0.4f));
      }
      energies[axis] = std::abs(sum) + 1e-6f;
      if (std::abs(sum) > 0) families[axis] = sum / std::abs(sum);
    }
  }
  const auto side_along = [](Complex family, Vec near) {
    const Complex unit = std::sqrt(-family);
    const Vec side = Vec{unit.real(), unit.imag()} * near.length();
    return side.x * near.x + side.y * near.y < 0 ? side * -1 : side;
  };
  Axes axes{outline.origin, side_along(families[1], outline.across), side_along(families[0], outline.down)};
  const bool agreed = std::abs(fourfold) > 0.05f * total;  // Not among round dots.
  if (!(agreed && axes.across.cross(axes.down) > 0.5f * axes.across.length() * axes.down.length()))
    axes = outline;

  const auto [left, right] = extent(edges, axes.across, axes.down, typical);
  const auto [top, bottom] = extent(edges, axes.down, axes.across, typical);
  return {{axes.at((left + right) / 2, (top + bottom) / 2), axes.across * (right - left),
           axes.down * (bottom - top)},
          energies[0] / (energies[0] + energies[1])};
}

}  // namespace edge
