#pragma once

#include <compare>
#include <cstddef>
#include <string_view>  // The iterator tags, since <iterator> is slow to compile.

namespace udfkit::detail {

// Walks a copy of a view that gives its elements by index and by value.
template <class View>
class IndexIterator {
 public:
  using value_type = typename View::value_type;
  using reference = value_type;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  struct Arrow {
    const value_type* operator->() const { return &element; }
    value_type element;
  };
  using pointer = Arrow;

  IndexIterator() = default;
  IndexIterator(const View& view, std::size_t index) : view_(view), index_(index) {}

  [[gnu::always_inline]] value_type operator*() const { return view_[index_]; }
  Arrow operator->() const { return {**this}; }
  value_type operator[](difference_type steps) const { return *(*this + steps); }

  IndexIterator& operator+=(difference_type steps) {
    index_ += static_cast<std::size_t>(steps);
    return *this;
  }
  IndexIterator& operator-=(difference_type steps) { return *this += -steps; }
  IndexIterator& operator++() { return *this += 1; }
  IndexIterator& operator--() { return *this -= 1; }
  IndexIterator operator++(int) { return ++*this - 1; }
  IndexIterator operator--(int) { return --*this + 1; }

  friend IndexIterator operator+(IndexIterator at, difference_type steps) { return at += steps; }
  friend IndexIterator operator+(difference_type steps, IndexIterator at) { return at += steps; }
  friend IndexIterator operator-(IndexIterator at, difference_type steps) { return at -= steps; }
  difference_type operator-(const IndexIterator& other) const {
    return static_cast<difference_type>(index_ - other.index_);
  }

  bool operator==(const IndexIterator& other) const { return index_ == other.index_; }
  std::strong_ordering operator<=>(const IndexIterator& other) const {
    return index_ <=> other.index_;
  }

 private:
  View view_;
  std::size_t index_ = 0;
};

}  // namespace udfkit::detail
