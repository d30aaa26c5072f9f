// Standard containers as arrays and maps. They own their values, so they cost an allocation a row
// where the views and writers cost none.
#pragma once

#include <cstdint>
#include <vector>

#include "udfkit/sdk/writers.hpp"

namespace udfkit::detail {

template <SqlType T>
struct Codec<std::vector<T>> : Codec<Array<T>> {
  static void write(UdfkitColumn& column, std::int64_t row, const std::vector<T>& elements) {
    if constexpr (Spannable<T>) {
      T* written = ArrayWriter<T>(column, row).extend(elements.size()).data();
      for (const T& element : elements) *written++ = element;
    } else {
      Codec<Array<T>>::write(column, row, elements);
    }
  }

  class Reader {
   public:
    explicit Reader(Input input) : input_(input) {}

    std::vector<T> operator[](std::int64_t row) const {
      const Array<T> view = typename Array<T>::Reader(input_)[row];
      std::vector<T> elements;
      elements.reserve(view.size());
      for (T element : view) elements.push_back(std::move(element));
      return elements;
    }

   private:
    Input input_;
  };
};
template <class T>
struct IsDynamic<std::vector<T>> : IsDynamic<T> {};

// Matching by shape spares every plugin the headers of std::map and std::unordered_map.
template <class T>
concept MapContainer = SqlType<typename T::key_type> && SqlType<typename T::mapped_type>;

template <MapContainer T>
struct Codec<T> : Codec<Map<typename T::key_type, typename T::mapped_type>> {
  class Reader {
   public:
    explicit Reader(Input input) : input_(input) {}

    T operator[](std::int64_t row) const {
      T entries;
      for (auto entry : Map<typename T::key_type, typename T::mapped_type>(input_, row)) {
        entries.insert(std::move(entry));
      }
      return entries;
    }

   private:
    Input input_;
  };
};
template <MapContainer T>
struct IsDynamic<T> : IsDynamic<Map<typename T::key_type, typename T::mapped_type>> {};

}  // namespace udfkit::detail
