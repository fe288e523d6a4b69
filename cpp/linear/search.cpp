// A hypothesis is a symbology, a direction, a blur, a ratio of wide to narrow and a module's width. Each is
// followed by a beam search, one character at a time, and lets the module's width drift on the way. All run
// for a short stretch, and only the best go on.
#include "linear/search.h"

#include <cmath>
#include <numeric>

#include "common/kernel.h"

namespace edge::linear {
namespace {

constexpr float kSpacing = 2.f / 3;  // Modules between the samples of a drawn character.
constexpr int kMostSamples = 32;     // In one character.
constexpr int kTail = 9;             // Samples of the next character that one still darkens.
constexpr float kQuietModules = 3;   // Compared beyond each end.
constexpr float kMeanInk = 0.5f;

struct Blur {
  float disk, soft;  // A radius and a standard deviation, in modules.
  float deviation() const { return std::sqrt(disk * disk / 4 + soft * soft); }
};
constexpr Blur kBlurs[] = {{0, 0.45f},   {0, 0.75f},   {0, 1.1f},    {0, 1.5f},
                           {1.6f, 0.3f}, {2.1f, 0.3f}, {2.6f, 0.35f}};
constexpr float kWideRatios[] = {2.05f, 2.5f, 3};

constexpr float kModuleStep = 1.06f;    // Between hypotheses. Slips make up the rest.
constexpr int kModuleSteps = 5;         // To each side of what the profile's grain suggests.
constexpr float kDepthRange = 1.55f;    // The factor by which the bars' depth may differ from a blur's.
constexpr float kLengthRange = 1.22f;   // The same for the module of a symbol of fixed length: perspective.
constexpr float kSlip = 0.36f;          // Modules by which a character may end early or late.
constexpr float kSlipCost = 0.3f;       // In log-odds, as all costs are.
constexpr float kDrift = 0.5f;          // The share of a slip that the next characters inherit.
constexpr float kOffsetIgnored = 0.9f;  // The share of a character's mean error that is put down to light.
constexpr float kLeastMisfit = 0.07f;   // Share of the variance: the search's drawings are rough.
constexpr float kChanceMisfit = 0.3f;   // What wrong characters reach. It costs nothing.
constexpr float kEndSlack = 2.5f;       // Modules between a symbol's end and the profile's.

struct Stage {
  float grains;  // How far the search runs.
  int beam, kept;
};
constexpr Stage kStages[] = {{6, 1, 100}, {14, 2, 32}, {40, 5, 10}, {1e6f, 8, 3}};

// The share of ink that is seen at a distance after an edge.
class BlurredEdge {
 public:
  explicit BlurredEdge(Blur blur) {
    constexpr int kChords = 16;
    for (int index = 0; index < kSize; ++index) {
      float sum = 0, total = 0;
      for (int chord = 0; chord < kChords; ++chord) {
        const float across = (2 * chord + 1.f) / kChords - 1, length = std::sqrt(1 - across * across);
        const float distance = (index - kSize / 2) / kFineness - across * blur.disk;
        sum += length * std::erfc(-distance / (std::sqrt(2.f) * blur.soft)) / 2, total += length;
      }
      shares_[index] = sum / total;
    }
  }
  float operator()(float distance) const {
    return shares_[int(std::clamp(distance * kFineness + kSize / 2 + 0.5f, 0.f, kSize - 1.f))];
  }

 private:
  static constexpr int kSize = 193;
  static constexpr float kFineness = 16;  // Entries a module.
  float shares_[kSize];
};

// The patterns of one place that are equally wide. Their samples begin `delay` modules early and end as
// early, since the last ones depend on the next character.
struct Group {
  std::vector<Pattern> patterns;
  float modules, cost;
  int samples, stride;
  std::vector<float> drawn;  // For each sample, each pattern.
  std::vector<float> norms, means;
  std::vector<std::array<float, kTail>> tails;
};

namespace hot {

// The squared distance of `seen` from each pattern, less the terms that all share.
EDGE_KERNEL void distances(const Group& group, const float* seen, float mean, float* __restrict out) {
  using Eight = float __attribute__((vector_size(32), aligned(4)));
  const auto eight = [](const std::vector<float>& values, int at) {
    return reinterpret_cast<const Eight*>(&values[at]);
  };
  for (int first = 0; first < group.stride; first += 8) {
    Eight sums{};
    for (int sample = 0; sample < group.samples; ++sample)
      sums += seen[sample] * *eight(group.drawn, sample * group.stride + first);
    const Eight offset = *eight(group.means, first) - mean;
    *reinterpret_cast<Eight*>(out + first) =
        *eight(group.norms, first) - 2 * sums - kOffsetIgnored * group.samples * offset * offset;
  }
}

}  // namespace hot
}  // namespace

// One grammar, drawn with one blur and one width of wide elements.
struct Search::Style {
  int grammar;
  Blur blur;
  Widths widths;
  float delay;
  std::vector<Group> groups;
  std::vector<std::vector<int>> groups_at;  // each place
  float deviation, grain;                   // Of a random symbol's ink; the grain in modules.
  float length = 0;                         // Modules, if that is fixed.

  Style(int index, const Grammar& rules, Blur chosen, const BlurredEdge& edge, float wide)
      : grammar(index),
        blur(chosen),
        widths{wide, 1},
        delay(blur.deviation()),
        groups_at(rules.places.size()) {
    std::vector<int> elements_before(rules.places.size(), -1);
    elements_before[0] = 0;
    bool is_fixed = true;
    for (int place = 0; place < int(rules.places.size()); ++place) {
      const std::vector<Pattern>& patterns = rules.places[place].patterns;
      for (const int next : rules.places[place].next) {
        if (next > place) elements_before[next] = elements_before[place] + patterns[0].size();
        is_fixed &= next == place + 1;
      }
      length += widths.of(patterns[0]);
      add_groups(rules, place, elements_before[place] % 2 == 0, edge);
    }
    if (!is_fixed) length = 0;
    measure_texture(rules, edge);
  }

 private:
  float ink_at(const Pattern& pattern, bool ink, float position, const BlurredEdge& edge) const {
    float sum = 0;
    for (const char element : pattern) {
      const float width = widths.of(element);
      if (ink) sum += edge(position) - edge(position - width);
      position -= width, ink = !ink;
    }
    return sum;
  }

  void add_groups(const Grammar& rules, int place, bool ink, const BlurredEdge& edge) {
    const Place& own = rules.places[place];
    const std::vector<Pattern>& patterns = rules.places[place].patterns;
    const int first_group = groups.size();
    for (const Pattern& pattern : patterns) {
      const auto same = [&](const Group& group) {
        return std::abs(group.modules - widths.of(pattern)) < 0.01f;
      };
      auto group = std::find_if(groups.begin() + first_group, groups.end(), same);
      if (group == groups.end()) {
        groups_at[place].push_back(groups.size());
        group = groups.insert(group, Group{});
        group->modules = widths.of(pattern), group->cost = std::log(float(patterns.size()));
      }
      group->patterns.push_back(pattern);
    }
    for (auto group = groups.begin() + first_group; group != groups.end(); ++group) {
      const float shown = group->modules + (own.next.empty() ? delay + kQuietModules : 0);
      const int count = group->patterns.size();
      group->samples = std::min(int(shown / kSpacing + 0.5f), kMostSamples),
      group->stride = round_up(count, 8);
      group->drawn.resize(group->samples * group->stride);
      group->norms.resize(group->stride), group->means.resize(group->stride), group->tails.resize(count);
      for (int sample = 0; sample < group->samples; ++sample) {
        const float position = (sample + 0.5f) * kSpacing - delay;
        float ahead = 0;  // What the next character adds on average.
        if (!own.next.empty() && position > group->modules - 4 * delay) {
          const std::vector<Pattern>& next = rules.places[own.next[0]].patterns;
          for (const Pattern& pattern : next)
            ahead += ink_at(pattern, ink == (patterns[0].size() % 2 == 0), position - group->modules, edge) /
                     next.size();
        }
        for (int each = 0; each < count; ++each) {
          const float value = ink_at(group->patterns[each], ink, position, edge) + ahead;
          group->drawn[sample * group->stride + each] = value;
          group->norms[each] += value * value, group->means[each] += value / group->samples;
        }
      }
      for (int each = 0; each < count; ++each)
        for (int sample = 0; sample < kTail; ++sample)
          group->tails[each][sample] =
              ink_at(group->patterns[each], ink, group->modules + (sample + 0.5f) * kSpacing - delay, edge);
    }
  }

  void measure_texture(const Grammar& rules, const BlurredEdge& edge) {
    constexpr int kCharacters = 60, kStride = 37;  // A prime, so that it visits all of an alphabet.
    constexpr float kFine = 0.5f;                  // Modules a sample.
    const auto smaller = [](const Place& a, const Place& b) { return a.patterns.size() < b.patterns.size(); };
    const auto& patterns = std::max_element(rules.places.begin(), rules.places.end(), smaller)->patterns;
    std::vector<float> ink;
    float start = 0;
    for (int index = 0; index < kCharacters; ++index) {
      const Pattern& pattern = patterns[(index * kStride + index * index / 7) % patterns.size()];
      const int end = int((start + widths.of(pattern) + 5) / kFine);
      ink.resize(end);
      for (int x = std::max(0, int((start - 5) / kFine)); x < end; ++x)
        ink[x] += ink_at(pattern, true, x * kFine - start, edge);
      start += widths.of(pattern);
    }
    ink = std::vector<float>(ink.begin() + 10, ink.end() - 20);
    const float mean = std::accumulate(ink.begin(), ink.end(), 0.f) / ink.size();
    for (float& value : ink) value -= mean;
    deviation = std::sqrt(std::inner_product(ink.begin(), ink.end(), ink.begin(), 0.f) / ink.size());
    grain = grain_of(ink, 0, ink.size()) * kFine;
  }
};

namespace {

using Style = Search::Style;

struct Hypothesis {
  const Style* style;
  bool backwards;
  float module, cost;
};

struct Path {
  float cost, end, module;
  int place, group, pattern;
  int before;  // The index of the path that it extends.
};

class Beam {
 public:
  long work = 0;
  std::vector<Path> paths;

  // The index of the best path that reaches `until` or ends the symbol, or -1.
  int run(const Grammar& grammar, const Hypothesis& hypothesis, const Signal& signal, float until,
          int width) {
    paths.clear();
    for (const float shift : {-0.9f, -0.45f, 0.f, 0.45f})
      paths.push_back({0, signal.start + (shift + hypothesis.style->delay / 3) * hypothesis.module,
                       hypothesis.module, -1, 0, 0, -1});
    int best = -1;
    for (int first = 0, end = paths.size(); first < end; first = end, end = paths.size()) {
      longer_.clear();
      for (int index = first; index < end; ++index) {
        const Path& path = paths[index];
        if (path.place < 0) {
          extend(*hypothesis.style, signal, index, 0, false, width);
        } else if (path.end >= until || grammar.places[path.place].next.empty()) {
          if (best < 0 || path.cost < paths[best].cost) best = index;
        } else {
          for (const int next : grammar.places[path.place].next)
            extend(*hypothesis.style, signal, index, next, grammar.places[next].next.empty(), width);
        }
      }
      keep_best(first == 0 ? std::max(width, 3) : width);
    }
    return best;
  }

 private:
  void extend(const Style& style, const Signal& signal, int index, int place, bool is_last, int width) {
    const Path& path = paths[index];
    for (const int group_index : style.groups_at[place]) {
      const Group& group = style.groups[group_index];
      const float beyond = (path.end - signal.stop) / path.module + group.modules;
      if (is_last ? std::abs(beyond) > kEndSlack : beyond > 0) continue;
      // A guard is too short to show a slip, and the first character's is in the choice of its start.
      const int most = group.modules > 4 && path.place >= 0;
      for (int slip = -most; slip <= most; ++slip) {
        const float stretch = slip * kSlip / group.modules, module = path.module * (1 + stretch);
        float seen[kMostSamples], sum = 0, squares = 0;
        for (int sample = 0; sample < group.samples; ++sample) {
          const float position = path.end + ((sample + 0.5f) * kSpacing - style.delay) * module;
          float value = kMeanInk + style.deviation * signal.at(position);
          if (path.place >= 0 && sample < kTail)
            value -= style.groups[path.group].tails[path.pattern][sample];
          seen[sample] = value, sum += value, squares += value * value;
        }
        distances_.resize(group.stride);
        hot::distances(group, seen, sum / group.samples, distances_.data());
        work += group.stride + 40;
        const float grains = group.samples * kSpacing * module / signal.grain;
        const auto first = distances_.begin(), end = first + group.patterns.size();
        for (int rank = 0; rank < std::min<int>(1 + width / 4, group.patterns.size()); ++rank) {
          const auto nearest = std::min_element(first, end);
          const float misfit =
              std::max(*nearest + squares, 0.f) / (group.samples * style.deviation * style.deviation);
          const float cost = grains / 2 * std::log((misfit + kLeastMisfit) / kChanceMisfit);
          longer_.push_back({path.cost + cost + group.cost + kSlipCost * std::abs(slip),
                             path.end + group.modules * module, path.module * (1 + kDrift * stretch), place,
                             group_index, int(nearest - first), index});
          *nearest = 1e9f;
        }
      }
    }
  }

  // Of paths that end alike, only the best can win.
  void keep_best(int width) {
    std::sort(longer_.begin(), longer_.end(), [](const Path& a, const Path& b) { return a.cost < b.cost; });
    const int first = paths.size();
    for (const Path& path : longer_) {
      const auto is_alike = [&](const Path& kept) {
        return kept.group == path.group && kept.pattern == path.pattern &&
               std::abs(kept.end - path.end) < kSlip / 2 * path.module;
      };
      if (std::none_of(paths.begin() + first, paths.end(), is_alike)) paths.push_back(path);
      if (int(paths.size()) == first + width) break;
    }
  }

  std::vector<Path> longer_;
  std::vector<float> distances_;
};

Candidate trace_back(const Style& style, const std::vector<Path>& paths, int index) {
  Candidate candidate{{}, {}, style.widths, 0, style.blur.deviation()};
  for (; index >= 0; index = paths[index].before) {
    const Path& path = paths[index];
    candidate.bounds.insert(candidate.bounds.begin(), path.end);
    if (path.place >= 0)
      candidate.characters.insert(candidate.characters.begin(),
                                  {path.place, style.groups[path.group].patterns[path.pattern]});
  }
  return candidate;
}

}  // namespace

Profile reversed(Profile profile) {
  std::reverse(profile.tones.begin(), profile.tones.end());
  std::reverse(profile.weights.begin(), profile.weights.end());
  return profile;
}

Search::Search(const std::vector<Grammar>& grammars) : grammars_(grammars) {
  for (const Blur blur : kBlurs) {
    const BlurredEdge edge(blur);
    for (int index = 0; index < int(grammars.size()); ++index) {
      const bool has_wide = grammars[index].places[1].patterns[0].find('w') != Pattern::npos;
      for (const float wide : kWideRatios)
        if (has_wide || wide == kWideRatios[0])
          styles_.emplace_back(index, grammars[index], blur, edge, wide);
    }
  }
}

Search::~Search() = default;

std::vector<Found> Search::find(const Profile& profile, const Ends& ends, long& work) const {
  Signal signals[2] = {Signal(profile.tones, ends), Signal(profile.tones, ends)};
  if (!signals[0].has_bars()) return {};
  const float size = profile.tones.size(), length = signals[0].stop - signals[0].start;
  std::reverse(signals[1].values.begin(), signals[1].values.end());
  signals[1].start = size - signals[0].stop, signals[1].stop = size - signals[0].start;

  // The more a code is blurred, the less its tones vary beside their distance from the paper's.
  const auto depth_error = [&](const Style& style) {
    return std::abs(std::log(std::max(signals[0].depth, 0.1f) * style.deviation / kMeanInk));
  };
  std::vector<Hypothesis> hypotheses;
  for (const Style& style : styles_) {
    const bool is_sharpest = style.blur.soft == kBlurs[0].soft,
               is_deep = signals[0].depth * style.deviation < kMeanInk;
    if (depth_error(style) > std::log(kDepthRange) && !(is_sharpest && is_deep)) continue;
    for (int steps = -kModuleSteps; steps <= kModuleSteps; ++steps) {
      const float module = signals[0].grain / style.grain * std::pow(kModuleStep, steps);
      if (style.length && std::abs(std::log(module * style.length / length)) > std::log(kLengthRange))
        continue;
      for (const bool backwards : {false, true}) hypotheses.push_back({&style, backwards, module, 0});
    }
  }

  Beam beam;
  const auto run = [&](const Hypothesis& hypothesis, const Stage& stage) {
    const Signal& signal = signals[hypothesis.backwards];
    const float until =
        stage.grains * signal.grain < 0.8f * length ? signal.start + stage.grains * signal.grain : 2 * size;
    return beam.run(grammars_[hypothesis.style->grammar], hypothesis, signal, until, stage.beam);
  };
  for (const Stage& stage : kStages) {
    std::vector<Hypothesis> alive;
    for (Hypothesis hypothesis : hypotheses) {
      if (const int best = run(hypothesis, stage); best >= 0) {
        hypothesis.cost =
            beam.paths[best].cost / (beam.paths[best].end - signals[hypothesis.backwards].start);
        alive.push_back(hypothesis);
      }
    }
    std::stable_sort(alive.begin(), alive.end(),
                     [](const auto& a, const auto& b) { return a.cost < b.cost; });
    if (&stage + 1 != std::end(kStages) && int(alive.size()) > stage.kept) alive.resize(stage.kept);
    hypotheses = alive;
  }

  std::vector<Found> found;
  const Stage& last = std::end(kStages)[-1];
  for (const Hypothesis& hypothesis : hypotheses) {
    const int best = run(hypothesis, last);
    const Found next{hypothesis.style->grammar, hypothesis.backwards,
                     trace_back(*hypothesis.style, beam.paths, best)};
    const auto is_same = [&](const Found& known) {
      const auto &ours = next.candidate.characters, &theirs = known.candidate.characters;
      return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                        [](const Character& a, const Character& b) { return a.pattern == b.pattern; });
    };
    if (std::none_of(found.begin(), found.end(), is_same)) found.push_back(next);
    if (int(found.size()) == last.kept) break;
  }
  work = beam.work;
  return found;
}

}  // namespace edge::linear
