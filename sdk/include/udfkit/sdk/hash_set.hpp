#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "udfkit/sdk/any_value.hpp"
#include "udfkit/sdk/memory.hpp"

namespace udfkit {
namespace detail {

// The part of a HashSet that is the same for all types, so that it is compiled once.
class HashSlots {
 public:
  bool empty() const { return slots_.empty(); }
  void clear() { slots_.clear(); }
  std::size_t memory_size() const { return heap_size(slots_); }

  template <class IsAt>
  std::optional<std::size_t> find(std::uint32_t hash, IsAt is_at) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t index = hash & mask; slots_[index].number != 0; index = (index + 1) & mask) {
      const Slot slot = slots_[index];
      if (slot.hash == hash && is_at(slot.number - 1)) return slot.number - 1;
    }
    return std::nullopt;
  }

  // Positions come in order.
  [[gnu::noinline]] void add(std::uint32_t hash, std::size_t position) {
    constexpr std::size_t least_slots = 32;
    if (position >= INT32_MAX) throw Error("a HashSet has 2^31 elements", UDFKIT_TOO_LARGE);
    if (slots_.empty()) slots_.resize(least_slots);
    if (2 * position >= slots_.size()) {
      for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.number != 0) place(slot);
      }
    }
    place({hash, static_cast<std::uint32_t>(position + 1)});
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  // The position + 1, or 0 in a free slot.
  };

  void place(Slot slot) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = slot.hash & mask;
    while (slots_[index].number != 0) index = (index + 1) & mask;
    slots_[index] = slot;
  }

  std::vector<Slot> slots_;
};

// Strings end to end, which take less memory than a vector of them, and fewer misses of the cache.
class JoinedStrings {
 public:
  class View {
   public:
    using value_type = std::string_view;
    std::string_view operator[](std::size_t index) const { return (*strings)[index]; }
    const JoinedStrings* strings = nullptr;
  };

  std::size_t size() const { return ends_.size(); }
  bool empty() const { return ends_.empty(); }
  IndexIterator<View> begin() const { return {{this}, 0}; }
  IndexIterator<View> end() const { return {{this}, size()}; }
  std::size_t memory_size() const { return heap_size(bytes_) + heap_size(ends_); }

  std::string_view operator[](std::size_t index) const {
    const std::size_t start = index > 0 ? ends_[index - 1] : 0;
    return {bytes_.data() + start, ends_[index] - start};
  }

  void emplace_back(std::string_view text) { ends_.push_back(bytes_.append(text).size()); }

  void clear() {
    bytes_.clear();
    ends_.clear();
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

}  // namespace detail

// Different values, in the order in which they first came. Unlike std::unordered_set it allocates
// nothing for an element, is cheap to clear for each row, and finds an Owned<T> by a T.
// What it gives is valid until it changes.
template <class T>
class HashSet {
 public:
  using value_type = T;

  struct Inserted {
    std::size_t position;
    bool is_new;
  };

  template <class Key>
  Inserted insert(const Key& key) {
    const std::uint32_t hash = hash_for(key);
    if (const auto position = find(key, hash)) return {*position, false};
    elements_.emplace_back(key);
    if (!slots_.empty()) {
      slots_.add(hash, size() - 1);
    } else if (size() > most_without_slots) {
      for (std::size_t position = 0; position < size(); ++position)
        slots_.add(static_cast<std::uint32_t>(hash_of<T>(elements_[position])), position);
    }
    return {size() - 1, true};
  }

  // The position of the element that equals the key.
  template <class Key>
  std::optional<std::size_t> find(const Key& key) const {
    return find(key, hash_for(key));
  }

  template <class Key>
  bool contains(const Key& key) const {
    return find(key).has_value();
  }

  void clear() {
    elements_.clear();
    slots_.clear();
  }

  std::size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  decltype(auto) operator[](std::size_t position) const { return elements_[position]; }
  auto begin() const { return elements_.begin(); }
  auto end() const { return elements_.end(); }

  std::size_t memory_size() const { return detail::heap_size(elements_) + slots_.memory_size(); }

 private:
  // Among so few, comparing is quicker than hashing.
  static constexpr std::size_t most_without_slots = 8;

  template <class Key>
  std::uint32_t hash_for(const Key& key) const {
    return slots_.empty() ? 0 : static_cast<std::uint32_t>(hash_of(key));
  }

  template <class Key>
  std::optional<std::size_t> find(const Key& key, std::uint32_t hash) const {
    const auto is_at = [&](std::size_t position) {
      if constexpr (detail::OneOf<T, OwnedString, std::string_view> &&
                    std::convertible_to<Key, std::string_view>) {
        return sql_text::is_same_text(elements_[position], key);
      } else {
        return elements_[position] == key;
      }
    };
    if (!slots_.empty()) return slots_.find(hash, is_at);
    for (std::size_t position = 0; position < size(); ++position) {
      if (is_at(position)) return position;
    }
    return std::nullopt;
  }

  std::conditional_t<std::same_as<T, OwnedString>, detail::JoinedStrings, std::vector<T>> elements_;
  detail::HashSlots slots_;
};

}  // namespace udfkit
