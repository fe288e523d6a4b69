// How well a drawing explains its profile, beside the drawings in which one character is another.
#pragma once

#include <vector>

#include "linear/drawing.h"

namespace edge::linear {

// What the profile says about one character.
struct Support {
  float odds;     // That it is any other one, to 1 that it is this.
  float flaw;     // Its misfit beyond the usual, as a share of what usually sets a rival apart.
  float jump;     // Modules by which it is wider or narrower than its neighbours imply.
  Pattern rival;  // The likeliest other one.
  float lead;     // The log-odds against that.
};

struct Comparison {
  std::vector<Support> characters;
  float unexplained;  // The usual misfit, as a share of the bars' signal.
};

Comparison compare_with_rivals(const Grammar& grammar, const Drawing& drawing);

// Puts better rivals in their characters' places, and fits again, until none is left.
Comparison settle(const Grammar& grammar, Drawing& drawing);

// Gives the nearest rivals optics of their own, since the present ones were fitted to suit the present
// characters. The drawing becomes the one that then fits best.
Comparison refit_doubts(const Grammar& grammar, Drawing& drawing, Comparison comparison);

}  // namespace edge::linear
