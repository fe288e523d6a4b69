#include "matrix/finders.h"

#include <cmath>

namespace edge {
namespace {

constexpr int kPad = 2;
constexpr float kLeastMatch = 0.55f, kClearMatch = 0.9f;
constexpr float kFinderWeight = 9 + 2 * 16 + 24;  // The light ring counts twice, for balance.
constexpr float kSolid = 0.7f;                    // Mean ink along an arm; random modules have 0.
constexpr std::size_t kMostSymbols = 64;
// Only a regular pattern has more, and then no end of them.
constexpr int kMostFinders = 400, kMostCorners = 1500;

// Sums over rectangles, which may reach kPad modules beyond the lattice.
class Sums {
 public:
  // With `chequered`, every other module counts negatively, so that a timing pattern adds up.
  // A module counts fully where its ink times `gain` reaches 1.
  Sums(Plane<const float> ink, bool chequered, float gain = 2)
      : stride_(ink.width + 2 * kPad + 1), sums_(stride_ * (ink.height + 2 * kPad + 1)) {
    for (int y = -kPad; y < ink.height + kPad; ++y) {
      float row = 0, *sums = &sums_[(y + kPad + 1) * stride_ + kPad + 1];
      for (int x = -kPad; x < ink.width + kPad; ++x) {
        if (x >= 0 && y >= 0 && x < ink.width && y < ink.height) {
          const float value =
              lesser(greater(four(gain * ink.row(y)[x]), four(-1)), four(1))[0];  // No branch.
          row += chequered && (x + y) % 2 ? -value : value;
        }
        sums[x] = sums[x - stride_] + row;
      }
    }
  }

  // Between two modules, both included.
  float box(int x0, int y0, int x1, int y1) const {
    const float* upper = &sums_[(std::min(y0, y1) + kPad) * stride_ + kPad];
    const float* lower = &sums_[(std::max(y0, y1) + kPad + 1) * stride_ + kPad];
    const int left = std::min(x0, x1), right = std::max(x0, x1) + 1;
    return lower[right] - lower[left] - upper[right] + upper[left];
  }

  float square(int x, int y, int radius) const { return box(x - radius, y - radius, x + radius, y + radius); }

  // Agreement with the finder pattern of a QR Code, up to kFinderWeight.
  float finder(int x, int y) const { return square(x, y, 3) - 3 * square(x, y, 2) + 3 * square(x, y, 1); }

  // With the middle of an Aztec code, from -1 to 1.
  float bullseye(int x, int y) const {
    return (2 * (square(x, y, 0) - square(x, y, 1) + square(x, y, 2)) - square(x, y, 3)) / 49;
  }

 private:
  int stride_;
  std::vector<float> sums_;
};

class Search {
 public:
  explicit Search(Plane<const float> ink)
      : width_(ink.width), height_(ink.height), plain_(ink, false), chequered_(ink, true) {}

  void qr_codes() {
    int finders = 0;
    for (int y = 3; y < height_ - 3 && finders < kMostFinders; ++y) {
      for (int x = 3; x < width_ - 3; ++x) {
        const float match = plain_.finder(x, y) / kFinderWeight;
        if (std::abs(match) > 0.55f && std::abs(plain_.square(x, y, 1)) >= 4)
          around_finder(x, y, match < 0), ++finders;
      }
    }
  }

  void data_matrices(Gray sizes) {
    std::vector<int> starts(width_);
    int corners = 0;
    for (int y = 0; y < height_ && corners < kMostCorners; ++y) {
      for (const int step_y : {1, -1}) {
        const int end = y + 7 * step_y;
        if (end < 0 || end >= height_) continue;
        // An arm is a run of eight like modules or more, beside its quiet zone.
        const auto arm_at = [&](int first) { return plain_.box(first, y, first + 7, y); };
        const auto contrast_at = [&](int first) {
          return std::copysign(1.f, arm_at(first)) *
                 (arm_at(first) - plain_.box(first, y - step_y, first + 7, y - step_y));
        };
        int count = 0;
        for (int first = 0; first < width_ - 7; ++first) {
          starts[count] = first;
          count += (std::abs(arm_at(first)) >= 2.5f) & (contrast_at(first) >= 6);
        }
        for (int index = 0; index < count; ++index) {
          const int first = starts[index];
          const float arm = arm_at(first), across = contrast_at(first), sign = std::copysign(1.f, arm);
          for (const auto& [x, step_x] : {std::pair{first, 1}, {first + 7, -1}}) {
            const float down = sign * (plain_.box(x, y, x, end) - plain_.box(x - step_x, y, x - step_x, end));
            if (down < 6 || across + down < 15) continue;
            ++corners;
            for_each_size(sizes, [&, x = x, step_x = step_x](int columns, int rows) {
              data_matrix({false, arm < 0, x, y, step_x, step_y, columns, rows, 0, 0});
            });
          }
        }
      }
    }
  }

  // From the corner where the timing patterns meet, for a symbol that has lost an arm of its L.
  void data_matrices_by_timing(Gray sizes) {
    int corners = 0;
    for (int y = 0; y < height_ && corners < kMostCorners; ++y) {
      for (int first = 0; first < width_ - 7; ++first) {
        const float across = chequered_.box(first, y, first + 7, y);
        if (std::abs(across) < 5) continue;
        for (const auto& [x, step_x] : {std::pair{first + 7, 1}, {first, -1}}) {
          // That corner is light, unless the symbol is inverted.
          const bool inverted = (across > 0) == ((x + y) % 2 == 0);
          for (const int step_y : {1, -1}) {
            const int end = y - 7 * step_y;
            if (end < 0 || end >= height_) continue;
            const float down = std::copysign(1.f, across) * chequered_.box(x, y, x, end);
            const float quiet = plain_.box(first, y + step_y, first + 7, y + step_y) +
                                plain_.box(x + step_x, y, x + step_x, end);
            if (down < 5 || (inverted ? quiet : -quiet) < 8) continue;
            ++corners;
            for_each_size(sizes, [&, x = x, step_x = step_x](int columns, int rows) {
              const Placement p{false,
                                inverted,
                                x - (columns - 1) * step_x,
                                y - (rows - 1) * step_y,
                                step_x,
                                step_y,
                                columns,
                                rows,
                                0,
                                0};
              if (fits(p) && has_an_arm(p)) data_matrix(p);
            });
          }
        }
      }
    }
  }

  std::vector<Placement> found;

 private:
  template <typename Try>
  void for_each_size(Gray sizes, Try try_size) const {
    for (int size = 0; size < sizes.height; ++size) {
      const int columns = sizes.row(size)[0], rows = sizes.row(size)[1];
      if (columns > std::max(width_, height_)) continue;
      try_size(columns, rows);
      if (columns != rows) try_size(rows, columns);
    }
  }

  bool fits(const Placement& p) const {
    const auto within = [](int value, int size) { return value >= 0 && value < size; };
    return within(p.x, width_) && within(p.y, height_) && within(p.x + (p.columns - 1) * p.step_x, width_) &&
           within(p.y + (p.rows - 1) * p.step_y, height_);
  }

  // Any chequered patch has timing patterns, but no solid side.
  bool has_an_arm(const Placement& p) const {
    const float sign = p.inverted ? -1 : 1;
    return sign * box(plain_, p, 0, 0, p.columns - 1, 0) > kSolid * p.columns ||
           sign * box(plain_, p, 0, 0, 0, p.rows - 1) > kSolid * p.rows;
  }

  // In the symbol's own modules, counted from its corner.
  float box(const Sums& sums, const Placement& p, int u0, int v0, int u1, int v1) const {
    return sums.box(p.x + u0 * p.step_x, p.y + v0 * p.step_y, p.x + u1 * p.step_x, p.y + v1 * p.step_y);
  }

  // Agreement with a timing pattern that is dark where u + v is even.
  float timing(const Placement& p, int u0, int v0, int u1, int v1) const {
    return box(chequered_, p, u0, v0, u1, v1) * ((p.x + p.y) % 2 ? -1 : 1);
  }

  // The finder may be any of the three, since the others may be damaged.
  void around_finder(int x, int y, bool inverted) {
    for (int size = 21; size <= std::min({width_, height_, 177}); size += 4) {
      for (const int step_y : {1, -1}) {
        for (const int step_x : {1, -1}) {
          for (const auto& [u, v] : {std::pair{3, 3}, {size - 4, 3}, {3, size - 4}}) {
            const Placement p{true, inverted, x - u * step_x, y - v * step_y, step_x, step_y, size, size,
                              0,    0};
            if (fits(p)) qr_code(p);
          }
        }
      }
    }
  }

  void qr_code(const Placement& p) {
    const int size = p.columns;
    float sum = 2 * (timing(p, 7, 6, size - 8, 6) + timing(p, 6, 7, 6, size - 8));
    for (const auto& [u, v] : {std::pair{3, 3}, {size - 4, 3}, {3, size - 4}}) {
      sum += plain_.finder(p.x + u * p.step_x, p.y + v * p.step_y);
    }
    offer(p, sum, 3 * kFinderWeight + 4 * (size - 14));
  }

  void data_matrix(const Placement& p) {
    if (!fits(p)) return;
    const int right = p.columns - 1, top = p.rows - 1;
    const int length = p.columns + p.rows;
    const float clocks = -timing(p, 0, top, right, top) - timing(p, right, 0, right, top);
    if ((p.inverted ? -clocks : clocks) < 0.25f * length) return;
    const float arms = box(plain_, p, 0, 0, right, 0) + box(plain_, p, 0, 0, 0, top);
    const float quiet = box(plain_, p, 0, 0, right, top) - box(plain_, p, -1, -1, right + 1, top + 1);
    offer(p, arms + 2 * clocks + 0.5f * quiet, 4 * length + 2);
  }

  void offer(Placement p, float sum, float weight) {
    p.match = (p.inverted ? -sum : sum) / weight;
    p.evidence = p.match * std::sqrt(weight);
    if (p.match > kLeastMatch) found.push_back(p);
  }

  int width_, height_;
  Sums plain_, chequered_;
};

bool overlap(const Placement& a, const Placement& b) {
  const auto middle = [](int start, int step, int count) { return 2 * start + step * (count - 1); };
  return std::abs(middle(a.x, a.step_x, a.columns) - middle(b.x, b.step_x, b.columns)) <
             a.columns + b.columns &&
         std::abs(middle(a.y, a.step_y, a.rows) - middle(b.y, b.step_y, b.rows)) < a.rows + b.rows;
}

}  // namespace

std::pair<float, float> match_rings(Plane<const float> ink) {
  const Sums signs(ink, false, 1e6f);
  float dark = 0, light = 0;
  for (int y = 3; y < ink.height - 3; ++y) {
    for (int x = 3; x < ink.width - 3; ++x) {
      for (const float match : {signs.finder(x, y) / kFinderWeight, signs.bullseye(x, y)})
        dark = std::max(dark, match), light = std::max(light, -match);
    }
  }
  return {dark, light};
}

std::vector<Placement> find_symbols(Plane<const float> ink, Gray sizes) {
  Search search(ink);
  search.qr_codes();
  const auto fills_lattice = [&](const Placement& p) {
    return p.match > kClearMatch && 3 * p.columns * p.rows > ink.width * ink.height;
  };
  if (std::none_of(search.found.begin(), search.found.end(), fills_lattice)) search.data_matrices(sizes);
  const auto is_clear = [](const Placement& p) { return p.match > kClearMatch; };
  if (std::none_of(search.found.begin(), search.found.end(), is_clear)) search.data_matrices_by_timing(sizes);
  std::stable_sort(search.found.begin(), search.found.end(),
                   [](const auto& a, const auto& b) { return a.evidence > b.evidence; });

  // Every clear symbol, since a lattice may run on into a neighbour, and two guesses elsewhere.
  std::vector<Placement> best;
  int guesses = 0;
  for (const Placement& each : search.found) {
    const auto excludes = [&](const Placement& other) {
      return overlap(each, other) && (other.match > kClearMatch || other.evidence == each.evidence);
    };
    if (best.size() == kMostSymbols) break;
    if (std::any_of(best.begin(), best.end(), excludes)) continue;
    if (each.match > kClearMatch || ++guesses <= 2) best.push_back(each);
  }
  return best;
}

}  // namespace edge
