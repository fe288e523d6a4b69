// From a profile to candidates, each redrawn and compared with its rivals.
#pragma once

#include <optional>
#include <vector>

#include "linear/rivals.h"
#include "linear/search.h"

namespace edge::linear {

// Lists run in the order of reading. Positions are the profile's, and tones are gray levels.
struct Redrawing {
  int grammar;
  bool backwards;
  std::vector<Pattern> patterns;                 // of each character
  std::vector<float> odds, flaws, jumps;         // of each character, as in Support
  std::vector<bool> checked;                     // of each character, as in Place
  std::vector<float> bounds, papers, contrasts;  // before each character, and after the last
  std::vector<float> edges;                      // of the ideal bars, in modules
  float module, first_module, last_module;       // in samples
  float blur;                                    // a standard deviation in modules
  float unexplained;                             // as in Comparison
  float noise;                                   // the usual residual
  float misfit;                                  // the root of the mean squared residual
};

// The symbol whose bars have these edges, which rise along the profile. With `settled`, better rivals
// replace its characters. None if their count fits no symbol.
std::optional<Redrawing> redraw_edges(const Grammar& grammar, const Profile& profile,
                                      std::vector<float> edges, bool backwards, bool settled);

// The symbols that a search finds, the one that explains the profile best first.
std::vector<Redrawing> redraw_likeliest(const Search& search, const Profile& profile, const Ends& ends,
                                        long& work);

}  // namespace edge::linear
