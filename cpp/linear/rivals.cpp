#include "linear/rivals.h"

#include <cmath>
#include <numeric>

#include "common/kernel.h"

namespace edge::linear {
namespace {

constexpr int kReach = Drawing::kReach;
constexpr int kOverlap = 8;  // Samples beyond a character that still show a change in it.
// Half the number of independent residuals in a character of seven modules. With the noise unknown, the
// likelihood of a sum of squares falls with this power of it.
constexpr float kSharpness = 5;
constexpr float kGrowth = 0.75f;    // The power of its width by which a character has more; damage is local.
constexpr float kSharpBlur = 0.7f;  // Modules. More blur leaves fewer independent residuals.
constexpr float kUsualRange =
    3;  // Times the usual misfit, which noise or rough print may give any character.
constexpr float kModelError = 0.002f;   // Share of the signal that no drawing is trusted to be right within.
constexpr float kGlareDeviations = 3;   // A sample this much lighter than paper shows glare or a cover.
constexpr float kLeastGlare = 0.05f;    // Share of the contrast.
constexpr float kCleanMisfit = 0.005f;  // Of the contrast squared.
constexpr float kNearSteps =
    2.5f;  // By which a near pattern's edges are off in all; a step is a module, or wide less narrow.
constexpr int kDoubtsRefitted = 2;  // Characters.
constexpr int kMostReplacements = 4, kRoundsAfterReplacing = 3;

namespace hot {

// `step` is the blurred step of an edge at a whole sample, and the edge lies `part` of a sample later.
EDGE_KERNEL void add_step(const float* step, float part, float sign, int count, float* __restrict ink) {
  const float now = sign * (1 - part), earlier = sign * part;
  for (int x = 0; x < count; ++x) ink[x] += now * step[x] + earlier * step[x - 1];
}

// `count` is a multiple of four.
EDGE_KERNEL float sum_of_squares(const float* ink, const float* darkening, const float* depth,
                                 const float* weights, float gamma, int count) {
  Four sums{};
  for (int x = 0; x < count; x += 4) {
    const Four amount = load<Four>(ink + x);
    const Four error =
        load<Four>(depth + x) * amount * (1 + gamma - gamma * amount) - load<Four>(darkening + x);
    sums += load<Four>(weights + x) * error * error;
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace hot

// The variance that the bars give the drawing.
float signal_of(const Drawing& drawing) {
  double total = 1e-6, sum = 0, squares = 0;
  std::vector<float> depths;
  for (int x = drawing.first_sample(0), end = drawing.first_sample(drawing.count()); x < end; ++x) {
    const float amount = drawing.response(drawing.blurred[x]);
    total += 1, sum += amount, squares += amount * amount;
  }
  for (const Drawing::Bound& bound : drawing.bounds) depths.push_back(bound.depth);
  const float depth = median(depths);
  return depth * depth * (squares - sum * sum / total) / total + 1e-6;
}

// Leaves the patterns whose edges are near the own one's. In a sharp, clean character no other can compete.
void keep_near(const Pattern& own, Widths widths, std::vector<Pattern>& patterns) {
  const float most = kNearSteps * (own.find('w') == Pattern::npos ? 1 : widths.wide - 1);
  const auto is_near = [&](const Pattern& other) {
    float offset = 0, sum = 0;
    for (std::size_t element = 0; element < std::min(own.size(), other.size()) && sum <= most; ++element)
      offset += widths.of(own[element]) - widths.of(other[element]), sum += std::abs(offset);
    return sum <= most;
  };
  if (const auto end = std::partition(patterns.begin(), patterns.end(), is_near); end != patterns.begin())
    patterns.erase(end, patterns.end());
}

float jump_at(const Drawing& drawing, int index) {
  const auto modules = [&](int at) { return drawing.widths().of(drawing.characters[at].pattern); };
  const int last = drawing.count() - 1;
  if (index == 0 || index == last) return 0;
  const float around = (drawing.module(index - 1) + drawing.module(index + 1)) / 2;
  return std::abs(drawing.module(index) / around - 1) * modules(index);
}

}  // namespace

Comparison compare_with_rivals(const Grammar& grammar, const Drawing& drawing) {
  const int size = drawing.length();
  const float signal = signal_of(drawing), gamma = drawing.shared[Drawing::kGamma];
  Comparison comparison{{}, drawing.usual_misfit / signal};

  // Padded, so that windows can be whole vectors.
  std::vector<float> darkening(size + 4), depth(size + 4), weights(size + 4), blurred = drawing.blurred;
  blurred.resize(size + 4);
  const float glare = kGlareDeviations * std::sqrt(drawing.usual_misfit) + kLeastGlare;
  for (int x = 0; x < size; ++x) {
    darkening[x] = drawing.paper[x] - drawing.tones[x], depth[x] = drawing.depth[x];
    weights[x] = std::min(-darkening[x], drawing.residual[x]) > glare ? 0 : drawing.weights[x];
  }
  const int middle = size + kReach + 4;
  std::vector<float> step(2 * middle + 4, 1);
  std::fill_n(step.begin(), middle - kReach, 0);
  for (int lag = -kReach; lag < kReach; ++lag)
    step[middle + lag] = step[middle + lag - 1] + drawing.kernel[std::abs(lag)];

  std::vector<Pattern> alternatives;
  std::vector<float> without, with, distances;
  const float blur = std::max(drawing.blur() / kSharpBlur, 1.f);
  int elements = 0;
  for (int index = 0; index < drawing.count(); elements += drawing.characters[index++].pattern.size()) {
    const Character& own = drawing.characters[index];
    const int start = drawing.first_sample(index), stop = drawing.first_sample(index + 1);
    const int first = std::max(start - kOverlap, 0);
    const int count = round_up(std::max(std::min(stop + kOverlap, size) - first, 0), 4);
    const auto add = [&](const Pattern& pattern, float factor, std::vector<float>& ink) {
      drawing.visit_edges(index, pattern, elements % 2 == 0, [&](float position, float sign) {
        position = std::clamp(position, 0.f, float(size));
        hot::add_step(&step[middle + first - int(position)], position - int(position), factor * sign, count,
                      ink.data());
      });
    };
    const auto misfit_of = [&](const float* ink) {
      return hot::sum_of_squares(ink, &darkening[first], &depth[first], &weights[first], gamma, count);
    };
    const float sharpness =
        kSharpness * std::pow((stop - start) / (7 * Drawing::kSamplesAModule), kGrowth) / blur;
    const float misfit = drawing.misfits[index + 1], own_squares = misfit_of(&blurred[first]);
    const float noise = (stop - start + 1) * (misfit + drawing.usual_misfit + kModelError * signal) / 2;
    Support support{0, (stop - start) * (misfit - kUsualRange * drawing.usual_misfit),
                    jump_at(drawing, index), own.pattern, 1e3f};

    without.assign(blurred.begin() + first, blurred.begin() + first + count);
    add(own.pattern, -1, without);
    list_alternatives(grammar, own, alternatives);
    const float own_depth = std::min(drawing.bounds[index].depth, drawing.bounds[index + 1].depth);
    if (blur == 1 && misfit < kCleanMisfit * own_depth * own_depth &&
        std::count(&weights[start], &weights[stop], 0.f) == 0)
      keep_near(own.pattern, drawing.widths(), alternatives);
    float nearest = 1e9f;
    for (const Pattern& pattern : alternatives) {
      with = without;
      add(pattern, 1, with);
      const float distance = misfit_of(with.data()) - own_squares, excess = distance / noise;
      nearest = std::min(nearest, distance);
      const float lead = std::copysign(sharpness * std::log1p(std::abs(excess)), excess);
      support.odds += std::exp(std::min(-lead, 20.f));
      if (lead < support.lead) support.lead = lead, support.rival = pattern;
    }
    comparison.characters.push_back(support);
    if (!alternatives.empty()) distances.push_back(nearest);
  }
  const float usual_distance = std::max(distances.empty() ? 0 : median(distances), 1e-4f);
  for (Support& support : comparison.characters) support.flaw /= usual_distance;
  return comparison;
}

Comparison settle(const Grammar& grammar, Drawing& drawing) {
  for (int round = 0;; ++round) {
    const Comparison comparison = compare_with_rivals(grammar, drawing);
    if (round == kMostReplacements) return comparison;
    const auto lead = [&](int index) {
      return 0 <= index && index < drawing.count() ? comparison.characters[index].lead : 0;
    };
    bool replaced = false;
    // Of two neighbours only the worse, since it may be the cause of both misfits.
    for (int index = 0; index < drawing.count(); ++index) {
      if (lead(index) < 0 && lead(index) < lead(index - 1) && lead(index) <= lead(index + 1))
        drawing.replace(index, comparison.characters[index].rival), replaced = true;
    }
    if (!replaced) return comparison;
    drawing.fit(kRoundsAfterReplacing);
  }
}

Comparison refit_doubts(const Grammar& grammar, Drawing& drawing, Comparison comparison) {
  const auto squares = [](const Drawing& each) {
    return std::accumulate(each.misfits.begin() + 1, each.misfits.end() - 1, 0.f);
  };
  std::vector<int> order(drawing.count());
  std::iota(order.begin(), order.end(), 0);
  const std::vector<Support> first = comparison.characters;
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return first[a].lead < first[b].lead; });
  order.resize(std::min(kDoubtsRefitted, drawing.count()));
  for (const int index : order) {
    Drawing other = drawing;
    other.replace(index, first[index].rival);
    other.fit(kRoundsAfterReplacing);
    Comparison settled = settle(grammar, other);
    if (squares(other) < squares(drawing)) drawing = std::move(other), comparison = std::move(settled);
  }
  return comparison;
}

}  // namespace edge::linear
