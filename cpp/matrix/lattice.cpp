#include "matrix/lattice.h"

#include <complex>
#include <queue>
#include <tuple>

#include "matrix/ink.h"

namespace edge {
namespace {

constexpr int kWindow = 4;  // Modules along a knot's window, and samples to a module.
constexpr int kSamples = kWindow * kWindow, kPatch = kSamples + 1;
constexpr int kMaxReach = 180;  // Modules from the start; the largest symbol has 177.
constexpr int kMaxModules = 200 * 200;
constexpr int kMaxGap = 8;         // Modules without edges that the lattice crosses.
constexpr int kSpareKnots = 1200;  // Beyond the outline, so that a tiled floor does not take for ever.
constexpr int kTrialKnots = 16;
// Their mean distance from where expected is 0.07 in codes, and 0.22 elsewhere.
constexpr float kMaxSurprise = 0.18f;
constexpr int kMaxRadius = 4;  // Of a fit, in knots.
static_assert(2 * kMaxReach <= Places::kMost);

// The energy of rising and of falling edges at each quarter of a module, across and down.
struct Edges {
  float energy[2][2][kWindow];
};

}  // namespace

namespace hot {

EDGE_KERNEL Edges fold_edges(const float* patch) {
  float across[2][kSamples] = {}, down[2][kWindow][kSamples] = {};
  for (int y = 0; y < kSamples; ++y) {
    const float *upper = patch + y * kPatch, *lower = upper + kPatch;
#pragma GCC unroll 1
    for (int x = 0; x < kSamples; ++x) {
      const float falling = lower[x + 1] - upper[x], rising = upper[x + 1] - lower[x];
      const float dx = falling + rising, dy = falling - rising;
      across[0][x] += dx * dx, across[1][x] += dx * std::abs(dx);
      down[0][y % kWindow][x] += dy * dy, down[1][y % kWindow][x] += dy * std::abs(dy);
    }
  }
  Edges edges{};
  for (int quarter = 0; quarter < kWindow; ++quarter) {
    float sums[2][2] = {};
    for (int part = 0; part < 2; ++part) {
      for (int x = quarter; x < kSamples; x += kWindow) sums[0][part] += across[part][x];
      for (int x = 0; x < kSamples; ++x) sums[1][part] += down[part][quarter][x];
    }
    for (int axis = 0; axis < 2; ++axis) {
      edges.energy[axis][0][quarter] = sums[axis][0] + sums[axis][1];
      edges.energy[axis][1][quarter] = sums[axis][0] - sums[axis][1];
    }
  }
  return edges;
}

}  // namespace hot

namespace {

// One coordinate of a knot, in the modules of the starting place, with its change to a module each way.
struct Coordinate {
  float value, across, down;
};

struct Knot {
  Four say;  // Its weight in the fit of each coordinate, and those times the coordinates; 0 until measured.
  std::array<Coordinate, 2> at;
  float weight[2];  // The squared coherence of the edges that fix each coordinate.
  int gap;          // Modules from the nearest clear edges.
  int stray;        // Modules from the nearest edges that run both ways and lie where expected.
  bool placed;
};

float size_of(std::complex<float> value) { return std::sqrt(std::norm(value)); }

// The angle in whole turns, to within 0.001. Unlike std::arg, this gives the same bits everywhere.
float turns_of(std::complex<float> value) {
  const float y = std::abs(value.imag()), x = std::abs(value.real()), ratio = (y - x) / (y + x + 1e-20f);
  const float acute = 0.125f + ratio * (0.1562f - 0.0312f * ratio * ratio);
  return std::copysign(value.real() < 0 ? 0.5f - acute : acute, value.imag());
}

class Tracker {
 public:
  Tracker(Gray frame, const Axes& module, const std::array<Vec, 4>& outline, LatticeRules rules)
      : frame_(frame), start_(module), outline_(outline), rules_(rules) {
    float low[2] = {}, high[2] = {};
    const float area = module.across.cross(module.down);
    for (const Vec corner : outline) {
      const Vec offset = corner - module.origin;
      const float place[2] = {offset.cross(module.down) / area, module.across.cross(offset) / area};
      for (int axis : {0, 1})
        low[axis] = std::min(low[axis], place[axis]), high[axis] = std::max(high[axis], place[axis]);
    }
    // Room for modules that narrow towards the edge, and for an outline that misses part of the code.
    const auto knots = [&](float modules) {
      return std::min(int(std::min<float>(1.4f * modules, kMaxReach)) / rules.spacing + 34,
                      kMaxReach / rules.spacing);
    };
    first_x_ = knots(-low[0]), first_y_ = knots(-low[1]);
    width_ = first_x_ + knots(high[0]) + 1, height_ = first_y_ + knots(high[1]) + 1;
    thread_local Scratch<Knot> scratch;
    knots_ = scratch.get(width_ * height_);
    radius_ = std::clamp(int(2 * rules.stiffness / rules.spacing + 0.5f), 2, kMaxRadius);
    for (int i = 0; i <= radius_; ++i) {
      const float distance = i * rules.spacing / rules.stiffness;
      nearness_[i] = std::exp(-0.5f * distance * distance);
    }
  }

  // The next tracker finds every knot blank. Few are used, so this beats clearing them all.
  ~Tracker() {
    for (const int index : order_) knots_[index] = Knot{};
  }

  // Places the clearest neighbourhoods first, so that damage is surrounded rather than crossed.
  bool grow() {
    struct Next {
      float clarity;
      int index, parent;
      bool operator<(const Next& other) const {
        return std::tie(clarity, index) < std::tie(other.clarity, other.index);
      }
    };
    std::priority_queue<Next> queue;
    const int first = first_y_ * width_ + first_x_;
    knots_[first].at[0] = {0, 1, 0}, knots_[first].at[1] = {0, 0, 1};
    queue.push({0, first, first});
    float surprises = 0;
    int allowance = kSpareKnots;
    // PDF417 has oblong modules, and start and stop patterns with edges one way only.
    const float shape = start_.across.length() / start_.down.length();
    const int max_stray = shape > 1.8f || shape < 1 / 1.8f ? 20 : rules_.spacing;
    while (!queue.empty() && int(order_.size()) * rules_.spacing * rules_.spacing < kMaxModules) {
      const auto [clarity, index, parent] = queue.top();
      queue.pop();
      const int x = index % width_, y = index / width_;
      Knot& knot = knots_[index];
      if (knot.placed) continue;
      order_.push_back(index);
      extend(parent, index);
      const float surprise = measure(knot, index != first);
      knot.placed = true;
      surprises += surprise;
      if (order_.size() == kTrialKnots && surprises > kTrialKnots * kMaxSurprise) return false;

      const float least = std::min(knot.weight[0], knot.weight[1]),
                  most = std::max(knot.weight[0], knot.weight[1]);
      knot.gap = most > 0.2f * typical_weight() ? 0 : knots_[parent].gap + rules_.spacing;
      const bool expected = knot.gap == 0 && surprise < 0.15f;
      knot.stray = expected && least > 0.4f * typical_weight() ? 0 : knots_[parent].stray + rules_.spacing;
      if (knot.gap <= kMaxGap && covered(knot)) {
        ++allowance;
      } else if (knot.gap > 0 || knot.stray > (expected ? max_stray : rules_.spacing) || --allowance < 0) {
        continue;
      }
      const float distance = rules_.spacing * Vec{float(x - first_x_), float(y - first_y_)}.length();
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        if (x + dx < 0 || x + dx >= width_ || y + dy < 0 || y + dy >= height_) continue;
        const int next = index + dy * width_ + dx;
        const float clear = std::min(1.f, 2 * least / typical_weight()) - 2 * surprise;
        if (!knots_[next].placed) queue.push({clear - 0.08f * distance, next, index});
      }
    }
    return order_.size() >= 6;
  }

  void measure_again() {
    smooth();
    for (const int index : order_) measure(knots_[index], true);
  }

  Lattice finish() {
    smooth();
    int left = width_, right = 0, top = height_, bottom = 0;
    for (const int index : order_) {
      left = std::min(left, index % width_), right = std::max(right, index % width_);
      top = std::min(top, index / width_), bottom = std::max(bottom, index / width_);
    }
    if (left == right || top == bottom) return {};
    // The corners of the bounding box follow their placed neighbours.
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const int index = order_[i], x = index % width_, y = index / width_;
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const int next = index + dy * width_ + dx;
        if (x + dx < left || x + dx > right || y + dy < top || y + dy > bottom || knots_[next].placed)
          continue;
        continue_straight(index, next);
        knots_[next].placed = true;
        order_.push_back(next);
      }
    }
    Lattice lattice{(right - left) * rules_.spacing, (bottom - top) * rules_.spacing, {}, {}};
    for (int y = top; y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) lattice.knots.push_back(axes(knots_[y * width_ + x]).origin);
    }
    lattice.ink = read_ink(
        frame_, {lattice.knots.data(), right - left + 1, bottom - top + 1, right - left + 1}, rules_.spacing);
    return lattice;
  }

 private:
  Axes axes(const Knot& knot) const {
    const auto& [s, t] = knot.at;
    return {start_.at(s.value, t.value), start_.step(s.across, t.across), start_.step(s.down, t.down)};
  }

  float typical_weight() const { return weight_squares_ / weights_; }

  // Within a module of the outline.
  bool covered(const Knot& knot) const {
    const Axes here = axes(knot);
    for (int side = 0; side < 4; ++side) {
      const Vec along = outline_[(side + 1) % 4] - outline_[side];
      const float margin = std::abs(along.cross(here.across)) + std::abs(along.cross(here.down));
      if (!(along.cross(here.origin - outline_[side]) > -margin)) return false;
    }
    return true;
  }

  void continue_straight(int from, int to) {
    const int dx = (to % width_ - from % width_) * rules_.spacing,
              dy = (to / width_ - from / width_) * rules_.spacing;
    for (int axis : {0, 1}) {
      const Coordinate known = knots_[from].at[axis];
      knots_[to].at[axis] = {known.value + dx * known.across + dy * known.down, known.across, known.down};
    }
  }

  void extend(int from, int to) {
    continue_straight(from, to);
    knots_[to].at = fit(to);
  }

  // The planes through the placed knots nearby, whose slopes lean towards those that the knot has.
  std::array<Coordinate, 2> fit(int index) const {
    const int x = index % width_, y = index / width_;
    const float spacing = rules_.spacing, typical = typical_weight(), ridge = 0.6f * typical;
    Four all{}, by_x{}, by_y{}, by_xx{}, by_xy{}, by_yy{};
    for (int j = std::max(-radius_, -y); j <= std::min(radius_, height_ - 1 - y); ++j) {
      Four row{}, row_x{}, row_xx{};
      for (int i = std::max(-radius_, -x); i <= std::min(radius_, width_ - 1 - x); ++i) {
        const float dx = i * spacing;
        const Four say = knots_[index + j * width_ + i].say * nearness_[std::abs(i)];
        row += say, row_x += say * dx, row_xx += say * dx * dx;
      }
      const float near = nearness_[std::abs(j)], dy = j * spacing;
      all += row * near, by_x += row_x * near, by_xx += row_xx * near;
      by_y += row * (near * dy), by_xy += row_x * (near * dy), by_yy += row * (near * dy * dy);
    }
    std::array<Coordinate, 2> fitted;
    for (int axis : {0, 1}) {
      const Coordinate guess = knots_[index].at[axis];
      const auto residual = [&](Four sum, Four sum_x, Four sum_y) {
        return sum[axis + 2] - guess.value * sum[axis] - guess.across * sum_x[axis] -
               guess.down * sum_y[axis];
      };
      const float w = all[axis] + 1e-5f * typical, wx = by_x[axis], wy = by_y[axis];
      float wxx = by_xx[axis] + ridge, wxy = by_xy[axis], wyy = by_yy[axis] + ridge;
      const float r = residual(all, by_x, by_y);
      float rx = residual(by_x, by_xx, by_xy), ry = residual(by_y, by_xy, by_yy);
      wxx -= wx * wx / w, wxy -= wx * wy / w, wyy -= wy * wy / w, rx -= r * wx / w, ry -= r * wy / w;
      const float determinant = wxx * wyy - wxy * wxy;
      const float across = (rx * wyy - ry * wxy) / determinant, down = (ry * wxx - rx * wxy) / determinant;
      fitted[axis] = {guess.value + (r - across * wx - down * wy) / w, guess.across + across,
                      guess.down + down};
    }
    return fitted;
  }

  void smooth() {
    std::vector<std::array<Coordinate, 2>> fitted;
    fitted.reserve(order_.size());
    for (const int index : order_) fitted.push_back(fit(index));
    for (std::size_t i = 0; i < order_.size(); ++i) knots_[order_[i]].at = fitted[i];
  }

  // Moves the knot onto the edges around it, and returns how far off they were, in modules.
  float measure(Knot& knot, bool predicted) {
    const Axes here = axes(knot);
    float patch[kPatch * kPatch];
    const Axes fine{here.at(-0.5f * kWindow, -0.5f * kWindow), here.across * (1.f / kWindow),
                    here.down * (1.f / kWindow)};
    sample_patch(frame_, fine, {patch, kPatch, kPatch, kPatch});
    const Edges edges = hot::fold_edges(patch);

    std::complex<float> waves[2][2];
    float totals[2] = {};
    for (int axis : {0, 1}) {
      for (int sign : {0, 1}) {
        const float* e = edges.energy[axis][sign];  // at 1/8, 3/8, 5/8 and 7/8 of a module
        waves[axis][sign] = {0.7071f * (e[0] - e[1] - e[2] + e[3]), 0.7071f * (e[0] + e[1] - e[2] - e[3])};
        totals[axis] += e[0] + e[1] + e[2] + e[3];
      }
      energy_ += (totals[axis] - energy_) / std::min(++measured_, 60);
      spread_ +=
          waves[axis][0] * std::conj(waves[axis][1]) / (totals[axis] * totals[axis] + energy_ * energy_ + 1);
    }
    // Spread ink moves rising and falling edges apart by the same amount everywhere.
    const std::complex<float> half = spread_ + size_of(spread_) + 1e-9f, unspread = half / size_of(half);

    float offsets[2], surprise = 0;
    for (int axis : {0, 1}) {
      const std::complex<float> wave = waves[axis][0] * std::conj(unspread) + waves[axis][1] * unspread;
      const float total = totals[axis] + 0.03f * energy_ + 1, offset = turns_of(wave);
      float weight = std::norm(wave) / (total * total);
      weights_ += weight, weight_squares_ += weight * weight;
      offsets[axis] = offset;
      if (predicted) {
        const float trust = weight / (weight + 0.05f * typical_weight());
        surprise = std::max(surprise, trust * std::abs(offset));
        offsets[axis] *= trust;
        weight /= 1 + 300 * offset * offset * offset * offset;  // Probably an edge of something else.
      }
      knot.weight[axis] = weight;
    }
    for (Coordinate& each : knot.at) each.value += offsets[0] * each.across + offsets[1] * each.down;
    const float first = knot.weight[0] + 0.01f * typical_weight(),
                second = knot.weight[1] + 0.01f * typical_weight();
    knot.say = Four{first, second, first * knot.at[0].value, second * knot.at[1].value};
    return surprise;
  }

  const Gray frame_;
  const Axes start_;
  const std::array<Vec, 4> outline_;
  const LatticeRules rules_;
  int first_x_, first_y_, width_, height_, radius_;
  float nearness_[kMaxRadius + 1];
  Knot* knots_;
  std::vector<int> order_;
  int measured_ = 0;
  float energy_ = 0, weights_ = 1e-3f, weight_squares_ = 1e-5f;
  std::complex<float> spread_;
};

}  // namespace

Lattice fit_lattice(Gray frame, const Axes& module, const std::array<Vec, 4>& outline, LatticeRules rules) {
  Tracker tracker(frame, module, outline, rules);
  if (!tracker.grow()) return {};
  for (int pass = 1; pass < rules.passes; ++pass) tracker.measure_again();
  return tracker.finish();
}

}  // namespace edge
