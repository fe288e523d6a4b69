#include "linear/signal.h"

#include <cmath>
#include <numeric>

namespace edge::linear {
namespace {

// Shares of the code's guessed length.
constexpr float kQuiet = 0.035f;  // Blank paper before the bars.
constexpr float kOutwards = 0.2f,
                kInwards = 0.45f;    // How far an end may be from its guess: an add-on is long.
constexpr float kLightReach = 0.2f;  // To each side, over which the bars' mean tone shows the light.

constexpr float kRunnerUp = 0.4f;     // The share of the best end's darkening that a second one must have.
constexpr float kLocalLight = 0.15f;  // The weight of that mean, which also follows the content.
constexpr float kBlack = 8;           // Gray levels added, so that a ratio of dark tones stays tame.
constexpr float kLeastGrains = 20;

class Sums {
 public:
  explicit Sums(const std::vector<float>& values) : sums_(values.size() + 1) {
    for (std::size_t x = 0; x < values.size(); ++x) sums_[x + 1] = sums_[x] + values[x];
  }
  float mean(float from, float to) const {
    const int size = sums_.size() - 1, first = int(std::clamp(from, 0.f, size - 1.f));
    const int end = int(std::clamp(to, first + 1.f, float(size)));
    return (sums_[end] - sums_[first]) / (end - first);
  }

 private:
  std::vector<double> sums_;
};

struct Start {
  float position, paper, drop;
};

std::vector<Start> find_starts(const std::vector<float>& tones, float guess, float length) {
  const int size = tones.size(), quiet = std::max(2, int(kQuiet * length));
  const int first = std::max(1, int(guess - kOutwards * length));
  const int end = std::min(size, int(guess + kInwards * length));
  const Sums sums(tones);
  std::vector<float> drops(size);
  for (int x = first; x < end; ++x) {
    const float darkest = *std::min_element(&tones[std::max(0, x - quiet)], &tones[x]);
    // A space among the bars may be as wide, but has bars behind it too.
    const float behind = std::min(sums.mean(x - 2 * quiet, x - quiet) - sums.mean(x - quiet, x), 0.f) / 4;
    drops[x] = darkest - (sums.mean(x, x + quiet) + sums.mean(x, x + 4 * quiet)) / 2 + behind;
  }
  std::vector<Start> starts;
  while (starts.size() < 2) {
    const int best = std::max_element(drops.begin(), drops.end()) - drops.begin();
    if (drops[best] <= (starts.empty() ? 0 : kRunnerUp * starts[0].drop)) break;
    const float paper = sums.mean(best - quiet, best);
    const float level = paper - 0.45f * (paper - sums.mean(best, best + 2 * quiet));
    int x = std::max(0, best - quiet / 2);
    while (x + 1 < size && tones[x] > level) ++x;
    starts.push_back({float(x), paper, drops[best]});
    std::fill(drops.begin() + std::max(0, best - 2 * quiet), drops.begin() + std::min(size, best + quiet), 0);
  }
  return starts;
}

}  // namespace

std::vector<Ends> find_ends(const std::vector<float>& tones, float start, float stop) {
  const float size = tones.size(), length = stop - start;
  const std::vector<Start> left = find_starts(tones, start, length);
  const std::vector<Start> right = find_starts({tones.rbegin(), tones.rend()}, size - stop, length);
  std::vector<Ends> pairs;
  if (left.empty() || right.empty()) return pairs;
  const auto add = [&](const Start& first, const Start& last) {
    if (size - last.position - first.position > std::max(0.5f * length, 16.f))
      pairs.push_back({first.position, size - last.position, first.paper, last.paper});
  };
  add(left[0], right[0]);
  if (left.size() > 1) add(left[1], right[0]);
  if (right.size() > 1) add(left[0], right[1]);
  if (pairs.size() == 3 && right[1].drop / right[0].drop > left[1].drop / left[0].drop)
    std::swap(pairs[1], pairs[2]);
  return pairs;
}

float grain_of(const std::vector<float>& values, int first, int end) {
  float last = 0, whole = 0;
  for (int lag = 0; lag < (end - first) / 4; ++lag) {
    const float* from = values.data() + first;
    const float shared = std::inner_product(from, from + end - first - lag, from + lag, 0.f);
    if (lag == 0) whole = shared;
    if (shared < whole / 2) return lag - (whole / 2 - shared) / (last - shared);
    last = shared;
  }
  return end - first;
}

Signal::Signal(const std::vector<float>& tones, const Ends& ends)
    : values(tones.size()), start(ends.start), stop(ends.stop), depth(0) {
  const Sums sums(tones);
  const float reach = kLightReach * (stop - start), mean = sums.mean(start, stop) + kBlack;
  const float tilt =
      (ends.right_paper - ends.left_paper) / ((ends.left_paper + ends.right_paper) / 2 + kBlack);
  const auto darkening = [&](float x, float tone) {
    x = std::clamp(x, start, stop);
    const float even = mean * (1 + tilt * ((x - start) / (stop - start) - 0.5f));
    const float local = sums.mean(std::max(x - reach, start), std::min(x + reach, stop)) + kBlack;
    return 1 - (tone + kBlack) / std::max(even + kLocalLight * (local - even), 1.f);
  };
  float squares = 0;
  for (int x = 0; x < int(values.size()); ++x) {
    values[x] = darkening(x, tones[x]);
    if (start <= x && x < stop) squares += values[x] * values[x];
  }
  const float deviation = std::sqrt(squares / (stop - start)) + 1e-6f;
  for (float& value : values) value /= deviation;
  depth = -(darkening(start, ends.left_paper) + darkening(stop, ends.right_paper)) / 2 / deviation;
  grain = grain_of(values, int(start), int(stop));
}

bool Signal::has_bars() const { return stop - start > kLeastGrains * grain; }

}  // namespace edge::linear
