// The edit distance, by Myers's method: a word holds the differences between 64 neighbouring cells
// of a column of the usual table.
#include "characters.hpp"

namespace hive {
namespace {

// For each character, the places where it stands among up to 64.
class PlacesOfCharacters {
 public:
  // Takes them off the text, and returns their number.
  int take(Text& text) {
    for (int index = 0; index < count_; ++index) slots_[used_[index]] = {};
    for (count_ = 0; count_ < 64 && !text.empty(); ++count_) {
      const char32_t code = take_code_point(text);
      Slot& slot = slots_[used_[count_] = slot_of(code)];
      slot = {code, slot.places | Word{1} << count_};
    }
    return count_;
  }

  Word operator[](char32_t code) const { return slots_[slot_of(code)].places; }

 private:
  struct Slot {
    char32_t code = 0;
    Word places = 0;
  };

  // ASCII has the first 128 to itself.
  std::size_t slot_of(char32_t code) const {
    if (code < 128) return code;
    std::size_t slot = code % 256;
    while (slots_[128 + slot].places != 0 && slots_[128 + slot].code != code)
      slot = (slot + 1) % 256;
    return 128 + slot;
  }

  Slot slots_[128 + 256];
  std::size_t used_[64] = {};
  int count_ = 0;
};

class Levenshtein {
 public:
  void initialize(const Call& call) { host_ = call.host(); }

  int evaluate(Text left, Text right) {
    if (left.size() < right.size()) std::swap(left, right);
    steps_.assign(right.size(), 1);
    int distance = static_cast<int>(count_characters(right));
    for (int done = 0; !left.empty();) {
      if (right.size() > 10'000) host_->check_cancelled();
      const int rows = places_.take(left);
      done += rows;
      distance = done + cross_band(rows, right);
    }
    return distance;
  }

 private:
  // Works out the table's next rows. Returns by how much the last one grows from left to right.
  int cross_band(int rows, Text text) {
    Word rises = ~Word{0};
    Word falls = 0;
    int growth = 0;
    for (std::int8_t* step = steps_.data(); !text.empty(); ++step) {
      const Word enters_rising = *step > 0;
      const Word enters_falling = *step < 0;
      const Word matches = places_[take_code_point(text)] | enters_falling;
      const Word same_as_diagonal = (((matches & rises) + rises) ^ rises) | matches | falls;
      Word grows = falls | ~(same_as_diagonal | rises);
      Word shrinks = rises & same_as_diagonal;
      *step = static_cast<std::int8_t>((grows >> (rows - 1) & 1) - (shrinks >> (rows - 1) & 1));
      growth += *step;
      grows = grows << 1 | enters_rising;
      shrinks = shrinks << 1 | enters_falling;
      rises = shrinks | ~(same_as_diagonal | grows);
      falls = grows & same_as_diagonal;
    }
    return growth;
  }

  std::optional<Host> host_;
  PlacesOfCharacters places_;
  std::vector<std::int8_t> steps_;  // From each cell of the last row to the next.
};

}  // namespace

HIVE_FUNCTION("levenshtein", Levenshtein, "(a, b) - the number of edits from a to b",
              "('kitten', 'sitting')", "3");

}  // namespace hive
