#include "linear/redrawing.h"

#include <algorithm>
#include <cmath>

namespace edge::linear {
namespace {

constexpr int kMostRounds = 8;
constexpr int kUnsureSamples = 6;    // At the far end of each quiet zone, where a border may be.
constexpr float kHeavyBlur = 0.9f;   // Modules, from which optics can make up for a wrong character.
constexpr float kPromising = 0.04f;  // Share unexplained, below which most characters are right.
constexpr float kIdealWide = 2.5f;   // Modules: in the middle of what decoders accept.

Redrawing redraw(const Grammar& grammar, const Profile& profile, const Candidate& candidate, bool backwards,
                 bool settled) {
  Drawing drawing(backwards ? reversed(profile) : profile, candidate);
  drawing.fit(kMostRounds);
  Comparison comparison = settled ? settle(grammar, drawing) : compare_with_rivals(grammar, drawing);
  if (settled && drawing.blur() > kHeavyBlur && comparison.unexplained < kPromising)
    comparison = refit_doubts(grammar, drawing, comparison);

  Redrawing out{};
  out.backwards = backwards, out.edges = {0};
  for (int index = 0; index < drawing.count(); ++index) {
    const auto& [place, pattern] = drawing.characters[index];
    const Support& support = comparison.characters[index];
    out.patterns.push_back(pattern), out.checked.push_back(grammar.places[place].checked);
    out.odds.push_back(support.odds), out.flaws.push_back(support.flaw), out.jumps.push_back(support.jump);
    for (const char element : pattern)
      out.edges.push_back(out.edges.back() + Widths{kIdealWide, 1}.of(element));
  }
  for (const Drawing::Bound& bound : drawing.bounds) {
    const float position = drawing.in_profile(bound.position);
    out.bounds.push_back(backwards ? profile.tones.size() - position : position);
    out.papers.push_back(bound.paper * drawing.unit), out.contrasts.push_back(bound.depth * drawing.unit);
  }
  out.module = drawing.step * Drawing::kSamplesAModule;
  out.first_module = drawing.module(0) * drawing.step;
  out.last_module = drawing.module(drawing.count() - 1) * drawing.step;
  out.blur = drawing.blur(), out.unexplained = comparison.unexplained;
  out.noise = std::sqrt(drawing.usual_misfit) * drawing.unit;
  float squares = 0;
  const int first = drawing.first_sample(-1) + kUnsureSamples,
            end = drawing.first_sample(drawing.count() + 1) - kUnsureSamples;
  for (int x = first; x < end; ++x) squares += drawing.weights[x] * drawing.residual[x] * drawing.residual[x];
  out.misfit = std::sqrt(squares / std::max(end - first, 1)) * drawing.unit;
  return out;
}

}  // namespace

std::optional<Redrawing> redraw_edges(const Grammar& grammar, const Profile& profile,
                                      std::vector<float> edges, bool backwards, bool settled) {
  if (backwards) {
    std::reverse(edges.begin(), edges.end());
    for (float& edge : edges) edge = profile.tones.size() - edge;
  }
  const Candidate candidate = nearest_characters(grammar, edges);
  if (candidate.characters.empty()) return {};
  return redraw(grammar, profile, candidate, backwards, settled);
}

std::vector<Redrawing> redraw_likeliest(const Search& search, const Profile& profile, const Ends& ends,
                                        long& work) {
  std::vector<Redrawing> redrawings;
  for (const auto& [grammar, backwards, candidate] : search.find(profile, ends, work)) {
    redrawings.push_back(redraw(search.grammars()[grammar], profile, candidate, backwards, true));
    redrawings.back().grammar = grammar;
  }
  std::stable_sort(redrawings.begin(), redrawings.end(),
                   [](const Redrawing& a, const Redrawing& b) { return a.misfit < b.misfit; });
  return redrawings;
}

}  // namespace edge::linear
