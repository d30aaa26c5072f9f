// A template's signature, such as (array<T>, T), found at compile time by comparing its variants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "udfkit/sdk/kept_types.hpp"
#include "udfkit/sdk/mistakes.hpp"
#include "udfkit/sdk/text_sink.hpp"

namespace udfkit::detail {

// It ends each parameter of a pattern, and the result, which comes last.
inline constexpr char end_of_piece = '\x1F';

constexpr std::string_view take_piece(std::string_view& text) {
  std::size_t size = 0;
  while (text[size] != end_of_piece) ++size;
  const std::string_view piece = text.substr(0, size);
  text.remove_prefix(size + 1);
  return piece;
}

// A name, or else one mark.
constexpr std::string_view take_word(std::string_view& text) {
  const auto is_mark = [](char c) { return c == '<' || c == '>' || c == ',' || c == ':'; };
  std::size_t size = text.empty() ? 0 : 1;
  while (size < text.size() && !is_mark(text[0]) && !is_mark(text[size])) ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

template <class V>
constexpr void write_pieces(TextSink& out) {
  ListOf<V>::for_each([&]<class Each>(Each, std::size_t) {
    Codec<typename Each::Type>::spell(out);
    out += end_of_piece;
  });
  Codec<ResultOf<V>>::spell(out);
  out += end_of_piece;
}

// The type of each variable, which is any_type for a PresentValue.
struct TypeIds {
  std::int32_t of[2] = {};
};

template <class... T>
constexpr TypeIds ids_of(TypeList<T...>) {
  [[maybe_unused]] const auto id_of = []<class Each>(std::type_identity<Each>) {
    const auto name = make_text([](TextSink& out) { Codec<Each>::spell(out); });
    return std::is_same_v<Each, PresentValue> ? any_type : sql_text::type_id(name.text);
  };
  return {{id_of(std::type_identity<T>())...}};
}

template <std::size_t Count>
struct Spellings {
  // What stands in each variant: a variable's type, the same word, or else any type.
  constexpr std::string_view take_common_word() {
    const std::string_view first = take_word(texts[0]);
    bool is_same = true;
    bool follows[2] = {true, true};
    for (std::size_t index = 0; index < Count; ++index) {
      const std::string_view word = index == 0 ? first : take_word(texts[index]);
      is_same = is_same && word == first;
      for (std::size_t variable = 0; variable < 2; ++variable)
        follows[variable] = follows[variable] && word == pattern_name(ids[index].of[variable]);
    }
    // An Int128 is a decimal of any size, which has no spelling.
    if (first == "decimal" && !texts[0].starts_with(':')) is_same = false;
    if (is_same) return first;
    return pattern_name(follows[0] ? first_variable : follows[1] ? second_variable : any_type);
  }

  constexpr bool have_one_shape() const {
    for (std::string_view text : texts) {
      for (std::string_view first = texts[0]; !first.empty() || !text.empty();) {
        const std::string_view own = take_word(text);
        const std::string_view other = take_word(first);
        if (own != other && (own.size() < 2 || other.size() < 2)) return false;
      }
    }
    return true;
  }

  constexpr void write_common_piece(TextSink& out) {
    Spellings piece = *this;
    for (std::size_t index = 0; index < Count; ++index)
      piece.texts[index] = take_piece(texts[index]);
    if (piece.have_one_shape()) {
      while (!piece.texts[0].empty()) out += piece.take_common_word();
    } else {
      out += pattern_name(any_type);
    }
    out += end_of_piece;
  }

  std::string_view texts[Count];
  TypeIds ids[Count];
};

template <class... V>
constexpr void write_pattern(TextSink& out, TypeList<V...>) {
  const auto pieces = make_text([](TextSink& all) { (write_pieces<V>(all), ...); });
  std::string_view rest = pieces.text;
  const auto take_variant = [&](std::size_t piece_count) {
    const std::string_view start = rest;
    while (piece_count-- > 0) take_piece(rest);
    return start.substr(0, start.size() - rest.size());
  };
  Spellings<sizeof...(V)> spellings{{take_variant(ListOf<V>::count() + 1)...},
                                    {ids_of(typename V::Types())...}};
  while (!spellings.texts[0].empty()) spellings.write_common_piece(out);
}

template <class AnyForm>
consteval auto pattern_of() {
  return make_text([](TextSink& out) { write_pattern(out, typename AnyForm::Variants()); });
}

// Bit `id` for each type that a variable is compiled for, or none if it can be any.
template <class... V>
constexpr std::uint32_t allowed_types(TypeList<V...>, std::size_t variable) {
  std::uint32_t bits = 0;
  for (const TypeIds ids : {ids_of(typename V::Types())...}) {
    if (ids.of[variable] == any_type) return 0;
    bits |= 1U << ids.of[variable];
  }
  return bits;
}

}  // namespace udfkit::detail
