// A linear symbology as the sequences of characters that it allows. Check characters are the decoder's job.
#pragma once

#include <string>
#include <vector>

namespace edge::linear {

// The widths of bars and spaces in turn: '1' to '9' modules, 'w' for a wide element, and 'g' for the gap
// between two characters. The printer chooses the last two.
using Pattern = std::string;

struct Widths {
  float wide = 2.5f, gap = 1;  // modules

  float of(char element) const { return element == 'w' ? wide : element == 'g' ? gap : element - '0'; }
  float of(const Pattern& pattern) const {
    float sum = 0;
    for (const char element : pattern) sum += of(element);
    return sum;
  }
};

// A place in the symbol. One that may follow itself makes the symbol's length free.
struct Place {
  std::vector<Pattern> patterns;
  std::vector<int> next;
  bool checked;   // The check character notices a change here.
  bool unlisted;  // The one pattern stands for all that have as many elements and modules.
};

// Symbols run from the first place to one that has no next, and begin and end with a bar.
struct Grammar {
  std::vector<Place> places;
};

struct Character {
  int place;
  Pattern pattern;
};

// Characters laid over a profile. Sample i spans i to i + 1.
struct Candidate {
  std::vector<Character> characters;
  std::vector<float> bounds;  // Where each character begins, and where the last ends.
  Widths widths;
  float spread = 0;  // Modules by which bars are too wide.
  float blur = 0.5;  // The standard deviation, in modules.
};

// The characters nearest to these edges, which rise from the first bar's; none if their count fits no symbol.
Candidate nearest_characters(const Grammar& grammar, const std::vector<float>& edges);

// The other patterns that could stand in this character's place. Of unlisted ones, the nearest.
void list_alternatives(const Grammar& grammar, const Character& character, std::vector<Pattern>& patterns);

}  // namespace edge::linear
