// Typed views of structs, and the fields that also name a table function's columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>

#include "udfkit/sdk/codec.hpp"
#include "udfkit/sdk/type.hpp"

namespace udfkit {
namespace detail {

template <std::size_t Size>
struct FieldName {
  constexpr FieldName(const char (&name)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = name[i];
  }
  constexpr std::string_view view() const { return {text, Size - 1}; }
  char text[Size]{};
};

}  // namespace detail

// A field of a struct, or a column of a table function.
template <detail::FieldName Name, class T>
struct Field {
  using Type = T;
  // A copy, since using the parameter itself at run time would make it a GNU-unique symbol.
  static consteval auto name() { return Name; }
};

namespace detail {

template <class... Fields>
struct FieldList {
  template <std::size_t Index>
  using TypeAt = typename std::tuple_element_t<Index, std::tuple<Fields...>>::Type;

  template <FieldName Name>
  static consteval std::size_t index_of() {
    static_assert(((Fields::name().view() == Name.view()) || ...),
                  "udfkit: the struct has no field of this name");
    std::size_t index = 0;
    static_cast<void>(((Fields::name().view() != Name.view() && ++index != 0) && ...));
    return index;
  }

  static constexpr void spell(auto& out) {
    out += "struct<";
    std::size_t index = 0;
    ((out += index++ == 0 ? "" : ",", spell_field_name(out, Fields::name().view()),
      Codec<typename Fields::Type>::spell(out)),
     ...);
    out += '>';
  }

  static bool matches(const UdfkitType& type) {
    std::size_t index = 0;
    return type.id == UDFKIT_TYPE_STRUCT && type.child_count == sizeof...(Fields) &&
           (Codec<typename Fields::Type>::matches(*type.children[index++]) && ...);
  }
};

}  // namespace detail

template <class... Fields>
class Struct {
  using List = detail::FieldList<Fields...>;

 public:
  Struct(detail::Input input, std::int64_t row) : input_(input), row_(row) {}

  template <std::size_t Index>
  auto at() const {
    return detail::read_part<typename List::template TypeAt<Index>>(input_.child(Index), row_);
  }

  template <detail::FieldName Name>
  auto get() const {
    return at<List::template index_of<Name>()>();
  }

 private:
  detail::Input input_;
  std::int64_t row_;
};

namespace detail {

template <class... Fields>
requires(SqlType<typename Fields::Type>&&...) struct Codec<Struct<Fields...>>
    : FieldList<Fields...> {
  using Reader = ViewReader<Struct<Fields...>>;

  static void write(UdfkitColumn& column, std::int64_t row, const Struct<Fields...>& value) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (Codec<typename Fields::Type>::write(*column.children[Index], row,
                                           value.template at<Index>()),
       ...);
    }
    (std::index_sequence_for<Fields...>());
  }
};
template <class... Fields>
struct IsDynamic<Struct<Fields...>> : std::disjunction<IsDynamic<typename Fields::Type>...> {};

}  // namespace detail
}  // namespace udfkit
