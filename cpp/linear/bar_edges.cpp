#include "linear/bar_edges.h"

#include <algorithm>
#include <cmath>

#include "common/kernel.h"

namespace edge {
namespace {

constexpr int kReach = 4;  // Turning points on each side that show the full tones of ink and paper.

float contrast(const float* profile, int first, int end) {
  Four darkest = four(profile[first]), lightest = darkest;
  for (int x = first; x + 4 <= end; x += 4) {
    const Four tones = load<Four>(profile + x);
    darkest = lesser(darkest, tones), lightest = greater(lightest, tones);
  }
  return std::max({lightest[0], lightest[1], lightest[2], lightest[3]}) -
         std::min({darkest[0], darkest[1], darkest[2], darkest[3]});
}

void find_turning_points(const float* profile, int length, float least_swing, std::vector<int>& turns) {
  int low = 0, high = 0, direction = 0;
  for (int x = 1; x < length; ++x) {
    if (profile[x] < profile[low]) low = x;
    if (profile[x] > profile[high]) high = x;
    if (direction >= 0 && profile[high] - profile[x] > least_swing) {
      turns.push_back(high);
      direction = -1, low = x;
    } else if (direction <= 0 && profile[x] - profile[low] > least_swing) {
      turns.push_back(low);
      direction = 1, high = x;
    }
  }
  if (direction) turns.push_back(direction > 0 ? high : low);
}

// Halfway between ink and paper keeps widths true under blur, but a narrow element may never get there.
float level_after(const float* profile, const std::vector<int>& turns, int turn) {
  const auto [low, high] = std::minmax(profile[turns[turn]], profile[turns[turn + 1]]);
  float ink = low, paper = high;
  const int end = std::min<int>(turns.size(), turn + kReach + 2);
  for (int near = std::max(0, turn - kReach); near < end; ++near) {
    ink = std::min(ink, profile[turns[near]]);
    paper = std::max(paper, profile[turns[near]]);
  }
  const float quarter = (high - low) / 4;
  return std::max(low + quarter, std::min((ink + paper) / 2, high - quarter));
}

float steepest_crossing(const float* profile, int from, int to, float level) {
  float place = from + 1, steepest = 0;
  for (int x = from; x < to; ++x) {
    const float step = profile[x + 1] - profile[x];
    if ((profile[x] < level) != (profile[x + 1] < level) && std::abs(step) > steepest) {
      steepest = std::abs(step);
      place = x + 0.5f + (level - profile[x]) / step;
    }
  }
  return place;
}

}  // namespace

const std::vector<float>& bar_edges(const float* profile, int length, int first, int end) {
  thread_local std::vector<int> kept_turns;
  thread_local std::vector<float> kept_edges;
  auto& turns = kept_turns;
  auto& edges = kept_edges;
  turns.clear();
  edges.clear();
  find_turning_points(profile, length, 0.1f * contrast(profile, first, end) + 1, turns);
  if (turns.size() < 2) return edges;
  if (profile[turns[0]] < profile[turns[1]]) edges.push_back(0);
  for (int turn = 0; turn + 1 < int(turns.size()); ++turn) {
    edges.push_back(
        steepest_crossing(profile, turns[turn], turns[turn + 1], level_after(profile, turns, turn)));
  }
  if (edges.size() % 2) edges.push_back(length);
  return edges;
}

}  // namespace edge
