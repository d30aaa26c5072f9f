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

template <class T>
consteval std::int32_t id_of_variable() {
  const auto name = make_text([](TextSink& out) { Codec<T>::spell(out); });
  return std::is_same_v<T, PresentValue> ? any_type : sql_text::type_id(name.text);
}

template <class... T>
constexpr TypeIds ids_of(TypeList<T...>) {
  return {{std::integral_constant<std::int32_t, id_of_variable<T>()>::value...}};
}

template <class V>
consteval auto pieces_of() {
  constexpr auto pieces = make_text([](TextSink& out) { write_pieces<V>(out); });
  return pieces;
}

// What holds for a word of the first variant, in the same place of another variant.
enum Likeness : std::uint8_t { is_same = 1, is_first = 2, is_second = 4, has_same_shape = 8 };

// By where each word starts.
template <std::size_t Size>
struct Likenesses {
  std::uint8_t at[Size] = {};
};

// Each variant is compared in a constant expression of its own, since clang limits their steps.
template <class First, class V>
consteval auto compare_variants() {
  constexpr auto first = pieces_of<First>();
  constexpr auto other = pieces_of<V>();
  constexpr TypeIds ids = ids_of(typename V::Types());
  Likenesses<sizeof first.text> found;
  for (std::string_view firsts = first.text, others = other.text; !firsts.empty();) {
    std::string_view piece = take_piece(firsts);
    std::string_view other_piece = take_piece(others);
    std::uint8_t& start = found.at[piece.data() - first.text];
    bool is_alike = true;
    while (is_alike && !piece.empty()) {
      const std::string_view word = take_word(piece);
      const std::string_view own = take_word(other_piece);
      is_alike = word == own || (word.size() > 1 && own.size() > 1);
      found.at[word.data() - first.text] = static_cast<std::uint8_t>(
          (word == own ? is_same : 0) | (own == pattern_name(ids.of[0]) ? is_first : 0) |
          (own == pattern_name(ids.of[1]) ? is_second : 0));
    }
    if (is_alike && other_piece.empty()) start |= has_same_shape;
  }
  return found;
}

template <class First, class V>
constexpr void keep_common(std::uint8_t* common) {
  constexpr auto found = compare_variants<First, V>();
  for (const std::uint8_t likeness : found.at) *common++ &= likeness;
}

constexpr void write_piece(TextSink& out, std::string_view piece, const std::uint8_t* likeness) {
  if ((*likeness & has_same_shape) == 0) return out += pattern_name(any_type);
  while (!piece.empty()) {
    const std::string_view word = take_word(piece);
    // An Int128 is a decimal of any size, which has no spelling.
    if ((*likeness & is_same) != 0 && (word != "decimal" || piece.starts_with(':'))) {
      out += word;
    } else if ((*likeness & is_first) != 0) {
      out += pattern_name(first_variable);
    } else {
      out += pattern_name((*likeness & is_second) != 0 ? second_variable : any_type);
    }
    likeness += word.size();
  }
}

template <class First, class... V>
constexpr void write_pattern(TextSink& out, TypeList<First, V...>) {
  constexpr auto first = pieces_of<First>();
  auto common = compare_variants<First, First>();
  (keep_common<First, V>(common.at), ...);
  for (std::string_view pieces = first.text; !pieces.empty(); out += end_of_piece) {
    const std::string_view piece = take_piece(pieces);
    write_piece(out, piece, common.at + (piece.data() - first.text));
  }
}

template <class AnyForm>
consteval auto pattern_of() {
  constexpr auto pattern =
      make_text([](TextSink& out) { write_pattern(out, typename AnyForm::Variants()); });
  return pattern;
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
