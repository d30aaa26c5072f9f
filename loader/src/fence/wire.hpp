// Values and columns in a message.
#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "fence/shared_memory.hpp"
#include "udfkit/loader/array_node.hpp"

namespace udfkit::loader {

class WireWriter {
 public:
  explicit WireWriter(MessageArea& memory) : memory_(memory) {}

  std::size_t size() const { return size_; }

  template <class T>
  void put(T value) {
    std::memcpy(append(sizeof value, 1), &value, sizeof value);
  }
  void put_bytes(std::string_view bytes);
  template <class T>
  void put_array(std::span<T> values) {
    put_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  // Views arrive as views, into one buffer.
  void put_column(const ColumnView& column);
  // As the ABI's slices, so that what is a part of an argument does not travel back.
  void put_slices(const ColumnView& column);

 private:
  // What these two return is valid until either is called again.
  char* append(std::size_t count, std::size_t alignment);
  char* start_bytes(std::size_t count);
  void put_validity(const ColumnView& column);
  void put_views(const ColumnView& column);

  MessageArea& memory_;
  std::size_t size_ = 0;
};

// It reads each byte once and never past the end, so the memory may hold anything, and may change.
class WireReader {
 public:
  explicit WireReader(std::span<const char> memory, std::size_t position = 0)
      : memory_(memory), position_(position) {}

  template <class T>
  T get() {
    static_assert(!std::is_same_v<T, bool>, "not every byte is a bool");
    T value;
    std::memcpy(&value, take(sizeof value, 1), sizeof value);
    return value;
  }
  bool get_flag() { return get<std::uint8_t>() != 0; }
  // These two still lie in the message.
  std::string_view get_bytes();
  template <class T>
  std::span<const T> get_array() {
    const std::string_view bytes = get_bytes();
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  std::string get_text();
  // Copies a column into a result and returns its rows. The result's own checks must follow.
  std::int64_t get_column(const Type& type, UdfkitColumn& result);

  std::size_t position() const { return position_; }

 private:
  const char* take(std::size_t count, std::size_t alignment);

  std::span<const char> memory_;
  std::size_t position_;
};

// For the worker, which trusts the host: presents a column where it lies.
class WireColumn {
 public:
  explicit WireColumn(const Type& type);
  const ArrowArray& read(WireReader& reader);

 private:
  ArrayNode node_;
  std::vector<std::unique_ptr<WireColumn>> children_;
};

}  // namespace udfkit::loader
