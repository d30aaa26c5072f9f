#include "check/inputs.hpp"

#include <cmath>
#include <limits>

#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::check {
namespace {

using loader::Type;
using loader::TypeId;

template <class T>
T one_of(std::initializer_list<T> choices, Random& random) {
  return choices.begin()[random() % choices.size()];
}

std::int64_t largest_of(const Type& type) {
  std::int64_t largest = 0;
  for (int digit = 0; digit < std::min(type.precision(), 18); ++digit) largest = largest * 10 + 9;
  // The last day and moment of the year 9999.
  if (type.id() == TypeId::Date) return 2'932'896;
  if (type.is_temporal()) return 253'402'300'799'999'999;
  return type.is_integer() ? INT64_MAX >> (64 - 8 * type.width()) : largest;
}

Json make_whole(const Type& type, bool is_extreme, Random& random) {
  const std::int64_t largest = largest_of(type);
  const std::int64_t least = type.is_integer()  ? -largest - 1
                             : type.is_number() ? -largest
                                                : -largest / 5;
  if (is_extreme)
    return one_of<std::int64_t>({largest, least, least, largest - 1, least + 1, 0, -1, -1}, random);
  const auto small =
      static_cast<std::int64_t>(random() % 2 == 0 ? random() % 10 : random() % 120) - 2;
  return std::min(random() % 5 == 0 ? -small : small, largest) %
         (largest < 200 ? largest + 1 : 200);
}

template <class Float>
Json make_float(bool is_extreme, Random& random) {
  using Limits = std::numeric_limits<Float>;
  if (!is_extreme) return static_cast<Float>(static_cast<int>(random() % 800) - 200) / 8;
  return one_of<Float>({Limits::max(), Limits::lowest(), Limits::denorm_min(), Limits::infinity(),
                        -Limits::infinity(), Limits::quiet_NaN(), Float(-0.0)},
                       random);
}

Json make_text(const Type& type, bool is_extreme, Random& random) {
  const auto piece = [&] {
    return one_of<std::string_view>({"a",
                                     "word",
                                     "Zebra",
                                     " ",
                                     "  ",
                                     ",",
                                     "|",
                                     "%",
                                     "%E4",
                                     "7",
                                     "-12.5",
                                     "\t",
                                     "\n",
                                     "\\",
                                     "'",
                                     "\"",
                                     "(",
                                     "é",
                                     "中文",
                                     "😀",
                                     "\u3000",
                                     {"\0", 1},
                                     type.id() == TypeId::Binary ? "\xFF\xC0" : "=",
                                     "2024-02-29",
                                     "2024-02-29 23:59:59",
                                     "http://example.com/a?k=v",
                                     R"({"a":[1]})"},
                                    random);
  };
  std::string text;
  for (auto count = is_extreme ? one_of({0U, 0U, 1U, 1U, 40U, 1500U}, random) : random() % 5;
       count > 0; --count)
    text += piece();
  return text;
}

Json make_present(const Type& type, bool is_tame, bool is_extreme, Random& random) {
  Json parts = Json::array();
  switch (type.id()) {
    case TypeId::Null: return nullptr;
    case TypeId::Boolean: return random() % 2 == 0;
    case TypeId::Float: return make_float<float>(is_extreme, random);
    case TypeId::Double: return make_float<double>(is_extreme, random);
    case TypeId::String:
    case TypeId::Binary: return make_text(type, is_extreme, random);
    case TypeId::Struct:
      for (const Type& field : type.children()) parts.push_back(make_value(field, is_tame, random));
      return parts;
    case TypeId::Array:
      // A long one has no NULL, which many functions would refuse before they went wrong.
      for (auto count = is_extreme ? one_of({0UL, 40UL, 300UL}, random) : random() % 4; count > 0;
           --count) {
        parts.push_back(is_extreme ? make_present(type.children()[0], true, false, random)
                                   : make_value(type.children()[0], is_tame, random));
      }
      return parts;
    case TypeId::Map:
      for (auto count = type.children()[0].id() == TypeId::Null ? 0 : random() % 4; count > 0;
           --count) {
        const Json key = make_present(type.children()[0], true, false, random);
        if (std::ranges::none_of(parts, [&](const Json& entry) { return entry[0] == key; }))
          parts.push_back(Json::array({key, make_value(type.children()[1], is_tame, random)}));
      }
      return parts;
    default: return make_whole(type, is_extreme, random);
  }
}

}  // namespace

Json make_value(const Type& type, bool is_tame, Random& random) {
  return random() % 7 == 0 ? Json()
                           : make_present(type, is_tame, !is_tame && random() % 5 == 0, random);
}

Json make_extreme(const Type& type, Random& random) {
  return make_present(type, false, true, random);
}

std::vector<Json> simpler_values(const Type& type, const Json& value) {
  std::vector<Json> simpler;
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    for (const std::size_t cut :
         {text.size(), text.size() / 2, text.size() / 8, std::size_t{3}, std::size_t{1}}) {
      if (cut == 0 || cut > text.size()) continue;
      for (const std::string& part : {text.substr(cut), text.substr(0, text.size() - cut)}) {
        if (type.id() == TypeId::Binary || loader::is_valid_utf8(part)) simpler.emplace_back(part);
      }
    }
  } else if (value.is_number_float() && value != 0) {
    simpler = {0.0};
    if (std::abs(value.get<double>()) >= 2 && std::isfinite(value.get<double>()))
      simpler.emplace_back(std::trunc(std::cbrt(value.get<double>())));
  } else if (value.is_number_integer() && value != 0) {
    const auto number = value.get<std::int64_t>();
    simpler = {0, number / 65536, number / 2};
    if (-200 < number && number < 200) simpler.emplace_back(number - (number > 0 ? 1 : -1));
  }
  for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
    if (type.id() != TypeId::Struct) simpler.emplace_back(value).erase(index);
    if (type.id() == TypeId::Map || (type.id() == TypeId::Array && value.size() > 8)) continue;
    for (const Json& part :
         simpler_values(type.children()[type.id() == TypeId::Struct ? index : 0], value[index]))
      simpler.emplace_back(value)[index] = part;
  }
  return simpler;
}

bool has_large_number(const Json& value) {
  return value.is_array() ? std::ranges::any_of(value, has_large_number)
                          : value.is_number() && !(std::abs(value.get<double>()) < 1e4);
}

bool are_alike(const Json& left, const Json& right, Leeway leeway) {
  if (left.is_number_float() && right.is_number_float()) {
    const double a = left;
    const double b = right;
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (leeway.in_floats && std::isfinite(a - b) &&
            std::abs(a - b) <= 1e-5 * std::max({1.0, std::abs(a), std::abs(b)}));
  }
  if (!left.is_array() || !right.is_array() || left.size() != right.size())
    return !left.is_array() && left == right;
  std::vector<bool> is_taken(right.size());
  for (std::size_t index = 0; index < left.size(); ++index) {
    std::size_t partner = leeway.in_order ? 0 : index;
    const std::size_t end = leeway.in_order ? right.size() : index + 1;
    while (partner < end && (is_taken[partner] || !are_alike(left[index], right[partner], leeway)))
      ++partner;
    if (partner == end) return false;
    is_taken[partner] = true;
  }
  return true;
}

std::string shown(const Type& type, const Json& value) {
  if (value.is_null()) return "NULL";
  const Array array(type, Json::array({value}));
  std::string text;
  loader::append_json(text, array.view(type), 0);
  constexpr std::size_t longest = 200;
  return text.size() <= longest ? text
                                : loader::as_valid_text(text.substr(0, longest)) + " (" +
                                      std::to_string(text.size()) + " bytes in all)";
}

}  // namespace udfkit::check
