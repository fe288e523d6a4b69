#include "linear/grammar.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linear/bar_row.h"

namespace edge::linear {
namespace {

constexpr float kUnreached = std::numeric_limits<float>::infinity();
constexpr float kChanceDistance = 0.13f;    // An edge. Any stripes come this near to some unlisted pattern.
constexpr float kLoneElementWeight = 0.3f;  // Beside a bar with its space, which ink spread leaves alone.

// In square modules. A gap, which is always last, may have any width.
float distance(const Pattern& pattern, const float* edges) {
  const Widths widths;
  const int count = int(pattern.size()) - (pattern.back() == 'g');
  const float modules = widths.of(pattern) - (pattern.back() == 'g') * widths.gap;
  const float scale = modules / std::max(edges[count] - edges[0], 1e-3f);
  float sum = 0, last = 0;
  for (int element = 0; element < count; ++element) {
    const float error = (edges[element + 1] - edges[element]) * scale - widths.of(pattern[element]);
    sum += kLoneElementWeight * error * error + (element ? (error + last) * (error + last) : 0);
    last = error;
  }
  return sum;
}

// The edges moved to whole modules, of which there are as many as in `example`.
Pattern rounded(const Pattern& example, const float* edges) {
  const int count = example.size(), modules = int(Widths().of(example));
  const float scale = modules / std::max(edges[count] - edges[0], 1e-3f);
  Pattern pattern;
  for (int element = 1, reached = 0; element <= count; ++element) {
    const int edge = int(std::clamp((edges[element] - edges[0]) * scale + 0.5f, reached + 1.f,
                                    float(modules - (count - element))));
    pattern += char('0' + std::min(edge - reached, 9));
    reached = edge;
  }
  return pattern;
}

Widths measure_widths(const std::vector<Character>& characters, const std::vector<float>& edges) {
  struct Mean {
    float sum = 0, count = 0;
    float over(const Mean& unit) const { return sum / count * unit.count / std::max(unit.sum, 1e-3f); }
  } narrow, wide, gap;
  const float* edge = edges.data();
  for (const Character& character : characters) {
    for (const char element : character.pattern) {
      Mean& kind = element == 'w' ? wide : element == 'g' ? gap : narrow;
      kind.sum += edge[1] - edge[0], kind.count += 1, ++edge;
    }
  }
  Widths widths;
  if (wide.count) widths.wide = std::clamp(wide.over(narrow), 1.7f, 4.f);
  if (gap.count) widths.gap = std::clamp(gap.over(narrow), 0.5f, 8.f);
  return widths;
}

// `spread` is in the edges' unit, and `best` gets the characters' distance from the edges.
Candidate parse(const Grammar& grammar, const std::vector<float>& measured, float spread, float& best) {
  const int count = measured.size(), places = grammar.places.size();
  std::vector<float> edges = measured;
  for (int edge = 0; edge < count; ++edge) edges[edge] += edge % 2 ? -spread / 2 : spread / 2;

  // For each edge and place, the best way to end a character of that place there.
  struct Step {
    float cost = kUnreached;
    int before = -1;  // the last character's place
    Pattern pattern;
  };
  std::vector<Step> steps(std::size_t(count) * places);
  const auto extend = [&](int edge, int before, float cost, int place) {
    const Place& alphabet = grammar.places[place];
    for (const Pattern& listed : alphabet.patterns) {
      const int end = edge + int(listed.size());
      if (end >= count) continue;
      const Pattern nearest = alphabet.unlisted ? rounded(listed, &edges[edge]) : Pattern();
      const Pattern& pattern = alphabet.unlisted ? nearest : listed;
      const float total = cost + distance(pattern, &edges[edge]);
      if (Step& step = steps[end * places + place]; total < step.cost) step = {total, before, pattern};
    }
  };
  extend(0, -1, 0, 0);
  for (int edge = 1; edge < count; ++edge)
    for (int place = 0; place < places; ++place)
      if (const float cost = steps[edge * places + place].cost; cost < kUnreached)
        for (const int next : grammar.places[place].next) extend(edge, place, cost, next);

  int place = -1;
  best = kUnreached;
  for (int last = 0; last < places; ++last)
    if (const float cost = steps[(count - 1) * places + last].cost;
        grammar.places[last].next.empty() && cost < best)
      best = cost, place = last;
  Candidate candidate;
  if (place < 0 || (grammar.places[1].unlisted && best > kChanceDistance * count)) return candidate;
  candidate.bounds.push_back(edges.back());
  for (int edge = count - 1; place >= 0;) {
    const Step& step = steps[edge * places + place];
    candidate.characters.push_back({place, step.pattern});
    edge -= int(step.pattern.size()), place = step.before;
    candidate.bounds.push_back(edges[edge]);
  }
  std::reverse(candidate.characters.begin(), candidate.characters.end());
  std::reverse(candidate.bounds.begin(), candidate.bounds.end());
  candidate.widths = measure_widths(candidate.characters, edges);
  return candidate;
}

}  // namespace

Candidate nearest_characters(const Grammar& grammar, const std::vector<float>& edges) {
  const auto [narrow, spread] = measure_narrow(edges.data(), edges.size());
  float distance = 0, unspread_distance = 0;
  Candidate candidate = parse(grammar, edges, spread, distance);
  candidate.spread = spread / narrow;
  // Characters with very wide elements may have too few narrow ones to show the spread.
  if (grammar.places[1].unlisted) {
    const Candidate unspread = parse(grammar, edges, 0, unspread_distance);
    if (unspread_distance < distance) return unspread;
  }
  return candidate;
}

void list_alternatives(const Grammar& grammar, const Character& character, std::vector<Pattern>& patterns) {
  const Place& alphabet = grammar.places[character.place];
  const Pattern& own = character.pattern;
  patterns.clear();
  if (!alphabet.unlisted) {
    for (const Pattern& pattern : alphabet.patterns)
      if (pattern != own && (pattern.size() - own.size()) % 2 == 0) patterns.push_back(pattern);
    // Where characters stand apart, a start or stop may be just another of them, with the rest hidden.
    const bool is_stop = alphabet.next.empty();
    if (character.place == 0 || is_stop)
      for (const Pattern& pattern : grammar.places[1].patterns)
        if (pattern.back() == 'g') patterns.push_back(pattern.substr(0, pattern.size() - is_stop));
    return;
  }
  // A module passes to the next element, which moves an edge, or to the next but one, which moves an element.
  for (int giver = 0; giver < int(own.size()); ++giver) {
    for (int taker = std::max(giver - 2, 0); taker <= std::min<int>(giver + 2, own.size() - 1); ++taker) {
      if (taker == giver || own[giver] == '1' || own[taker] == '9') continue;
      Pattern& pattern = patterns.emplace_back(own);
      --pattern[giver], ++pattern[taker];
    }
  }
}

}  // namespace edge::linear
