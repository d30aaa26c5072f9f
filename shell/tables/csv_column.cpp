#include "shell/tables/csv_column.hpp"

#include <algorithm>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/file_sql.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

constexpr std::string_view null_words[] = {"NULL", "null", "\\N"};

std::string_view without_spaces(std::string_view cell) {
  while (cell.starts_with(' ')) cell.remove_prefix(1);
  while (cell.ends_with(' ')) cell.remove_suffix(1);
  return cell;
}

// Without spaces around it, and NULL for each word that means so.
std::string tidied_sql(const std::string& cell, const CellRules& rules) {
  std::vector<std::string> words{"''"};
  for (const std::string_view word : null_words) words.push_back(quoted_text(std::string(word)));
  for (const std::string& word : rules.nulls) words.push_back(quoted_text(word));
  return "CASE WHEN NOT list_contains([" + joined(words) + "], trim(" + cell +
         ", ' ')) THEN trim(" + cell + ", ' ') END";
}

}  // namespace

bool is_missing_marker(std::string_view cell) {
  constexpr std::string_view words[] = {"",    "\\n", "null", "none", "n/a",     "#n/a",   "na",
                                        "nan", "-",   "--",   "?",    "#div/0!", "#value!"};
  return cell.size() <= 7 && std::ranges::any_of(words, [&](std::string_view word) {
           return loader::equals_ignoring_case(cell, word);
         });
}

bool CsvColumn::add(std::string_view cell, std::int64_t row, const CellRules& rules) {
  has_quoted_cell |= cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  const std::string_view bare = without_spaces(cell);
  needs_tidying_ |= bare.size() != cell.size() || bare.empty();
  if (bare.empty()) return false;
  const Kind kind = kind_of(bare, rules);
  Tally& tally = tallies_[kind];
  if (kind == Text && tally.count > 0 && !has_several_texts_)
    has_several_texts_ = bare != tally.first;
  if (tally.count++ > 0) return true;
  tally.first_row = row;
  tally.first = loader::as_valid_text(bare.substr(0, 60));
  return true;
}

void CsvColumn::merge(const CsvColumn& later) {
  has_quoted_cell |= later.has_quoted_cell;
  needs_tidying_ |= later.needs_tidying_;
  has_several_texts_ |=
      later.has_several_texts_ || (count_of({Text}) > 0 && later.count_of({Text}) > 0 &&
                                   tallies_[Text].first != later.tallies_[Text].first);
  numbers_.merge(later.numbers_);
  times_.merge(later.times_, later.tallies_[Time].first);
  for (std::size_t kind = 0; kind < KindCount; ++kind) {
    const std::int64_t count = tallies_[kind].count + later.tallies_[kind].count;
    if (tallies_[kind].count == 0) tallies_[kind] = later.tallies_[kind];
    tallies_[kind].count = count;
  }
}

CsvColumn::Kind CsvColumn::kind_of(std::string_view cell, const CellRules& rules) {
  if (std::ranges::find(rules.nulls, cell) != rules.nulls.end()) return NullWord;
  // Trying every spelling on every cell would make a column of text slow to read.
  constexpr std::int64_t clear_lead = 200;
  const bool may_be_times = tallies_[Text].count < tallies_[Time].count + clear_lead;
  constexpr std::size_t longest_word = std::size("-Infinity") - 1;
  if (!may_be_times && !rules.times.is_users_own && cell.size() > longest_word && cell[0] >= 'A' &&
      cell[0] <= 'z')
    return Text;
  if (rules.times.is_users_own && times_.add(cell, rules.times)) return Time;
  if (!rules.times.is_users_own && times_.add_plain(cell)) return Time;
  switch (numbers_.add(cell, rules.numbers)) {
    case NumberKind::Plain: return Number;
    case NumberKind::Code: return Code;
    case NumberKind::Dressed: return Dressed;
    case NumberKind::None: break;
  }
  if (!rules.times.is_users_own && may_be_times && times_.add(cell, rules.times)) return Time;
  if (std::ranges::find(null_words, cell) != std::end(null_words)) return NullWord;
  if (loader::equals_ignoring_case(cell, "true") || loader::equals_ignoring_case(cell, "false"))
    return Boolean;
  return is_missing_marker(cell) ? Marker : Text;
}

std::int64_t CsvColumn::count_of(std::initializer_list<Kind> kinds) const {
  std::int64_t count = 0;
  for (const Kind kind : kinds) count += tallies_[kind].count;
  return count;
}

bool CsvColumn::is_blank() const {
  return std::ranges::all_of(tallies_, [](const Tally& tally) { return tally.count == 0; });
}

std::optional<Doubt> CsvColumn::odd_cell(std::initializer_list<Kind> kinds,
                                         const std::string& among) const {
  for (const Kind kind : kinds) {
    const Tally& odd = tallies_[kind];
    if (odd.count == 0) continue;
    Doubt doubt{
        "has " + typed_text(odd.first) + " in row " + std::to_string(odd.first_row) + ", " + among,
        {}};
    if (kind != Code && kind != Dressed)
      doubt.options.push_back("nulls=[" + typed_text(odd.first) + "]");
    return doubt;
  }
  return std::nullopt;
}

ColumnReading CsvColumn::typed(const std::string& type, const std::string& cell,
                               const CellRules& rules) const {
  if (!needs_tidying_ && tallies_[NullWord].count == 0) return {type, cell};
  return {"VARCHAR", "CAST(" + tidied_sql(cell, rules) + " AS " + type + ")"};
}

// A column is of numbers, or of dates, if at least half of its cells are. One word, however often
// it comes, may stand for a missing number.
std::variant<ColumnReading, Doubt> CsvColumn::reading(const std::string& name,
                                                      const std::string& cell,
                                                      const CellRules& rules,
                                                      bool is_numbers) const {
  const std::int64_t numbers = count_of({Number, Code, Dressed});
  const std::int64_t others = count_of({Boolean, Time, Text});
  const bool has_one_word = !has_several_texts_ && others == count_of({Text});
  if (is_numbers || (numbers > 0 && (numbers >= others || has_one_word)))
    return as_numbers(name, cell, rules, is_numbers);
  if (const std::int64_t times = count_of({Time}); times > 0 && 2 * times >= numbers + others)
    return as_times(cell, rules);
  if (others > 0 && count_of({Boolean}) == numbers + others + count_of({Marker}))
    return typed("BOOLEAN", cell, rules);
  return ColumnReading{"VARCHAR", cell};
}

std::variant<ColumnReading, Doubt> CsvColumn::as_numbers(const std::string& name,
                                                         const std::string& cell,
                                                         const CellRules& rules,
                                                         bool is_numbers) const {
  // Postcodes and long ids lose nothing as text, and compare as numbers would.
  if (!is_numbers && count_of({Code}) > 0 && numbers_.are_of_one_width() &&
      count_of({Dressed, Boolean, Time, Text, Marker, NullWord}) == 0)
    return ColumnReading{"VARCHAR", cell};
  if (auto doubt = odd_cell({Dressed}, "which is no plain number")) {
    for (const char thousands : {',', ' ', '\''}) {
      if (NumberCells().add(tallies_[Dressed].first, {'.', thousands}) == NumberKind::Plain)
        doubt->options.push_back("thousands=" + typed_text({thousands}));
    }
    if (NumberCells().add(tallies_[Dressed].first, {',', '.'}) == NumberKind::Plain)
      doubt->options.emplace_back("decimal_comma=true");
    if (NumberCells().add(tallies_[Dressed].first, {',', ' '}) == NumberKind::Plain &&
        tallies_[Dressed].first.find_first_of(' ') < tallies_[Dressed].first.find(','))
      doubt->options.emplace_back("decimal_comma=true, thousands=' '");
    return *doubt;
  }
  if (auto doubt = odd_cell({Marker, Text, Time, Boolean}, "among numbers")) return *doubt;
  const std::string as_numbers = "numbers=[" + typed_text(name) + "]";
  const std::optional<std::string> type =
      is_numbers ? numbers_.widest_type() : numbers_.exact_type();
  if (auto doubt = odd_cell({Code}, "which would change as a number"); doubt && !is_numbers)
    return Doubt{doubt->cause, {as_numbers}};
  if (!type) {
    return Doubt{
        "has " + typed_text(numbers_.past_double) +
            " beside numbers with other decimals, and no one type keeps them all as written",
        {as_numbers}};
  }
  if (rules.doubts_thousands_points && numbers_.may_have_thousands_points()) {
    return Doubt{"has cells like 1.200, whose point may set off thousands or a fraction",
                 {"decimal_comma=true", "decimal_comma=false"}};
  }
  if (rules.numbers.point == '.' && !rules.numbers.thousands) return typed(*type, cell, rules);
  std::string text = tidied_sql(cell, rules);
  if (rules.numbers.thousands)
    text = "replace(" + text + ", " + quoted_text({*rules.numbers.thousands}) + ", '')";
  return ColumnReading{"VARCHAR", "CAST(replace(" + text + ", ',', '.') AS " + *type + ")"};
}

std::variant<ColumnReading, Doubt> CsvColumn::as_times(const std::string& cell,
                                                       const CellRules& rules) const {
  if (auto doubt = odd_cell({Marker, Text, Number, Code, Dressed, Boolean}, "among dates"))
    return *doubt;
  if (!times_.misfit.empty()) {
    return Doubt{"has dates in several spellings, such as " + typed_text(tallies_[Time].first) +
                     " and " + typed_text(times_.misfit),
                 {}};
  }
  const std::string type = times_.has_time ? "TIMESTAMP" : "DATE";
  if (times_.are_plain) return typed(type, cell, rules);
  const std::vector<std::size_t> dates = times_.fitting(rules.times);
  const auto spelling = [&](std::size_t date) {
    return rules.times.by_date[date][0].format_specifier;
  };
  const bool lacks_century =
      !rules.times.is_users_own && spelling(dates[0]).find("%y") != std::string::npos;
  if (dates.size() > 1 || lacks_century) {
    Doubt doubt{"has dates like " + typed_text(tallies_[Time].first) +
                    ", which can be read in several ways",
                {}};
    for (const std::size_t date : dates)
      doubt.options.push_back("date_format=" + typed_text(spelling(date)));
    return doubt;
  }
  std::vector<std::string> formats = times_.formats_of(rules.times, dates[0]);
  for (std::string& format : formats) format = quoted_text(format);
  return ColumnReading{
      "VARCHAR",
      "CAST(strptime(" + tidied_sql(cell, rules) + ", [" + joined(formats) + "]) AS " + type + ")",
      true};
}

}  // namespace udfkit::shell
