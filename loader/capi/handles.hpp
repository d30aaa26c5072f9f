// What stands behind the C API's handles, and how its functions fail.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>

#include "udfkit/host.h"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

struct UdfkitHome {
  udfkit::loader::Host host;
  bool validates_inputs;
};

struct UdfkitSession {
  std::shared_ptr<udfkit::loader::Session> session;
  bool validates_inputs;
  std::atomic<bool> is_in_transaction = false;
};

namespace udfkit::capi {

struct Found : UdfkitFound {
  loader::Function function;
  bool validates_inputs = false;
  std::shared_ptr<const std::filesystem::path> plugin_file;
  std::map<std::string, std::shared_ptr<const std::filesystem::path>> library_files;
  std::vector<const char*> library_list;
  std::string summary_text;
  std::string help_text;
  std::vector<std::string> column_names;
  std::vector<const char*> column_list;
  std::vector<const char*> file_list;
  std::vector<const char*> setting_list;
};

inline const Found& found_of(const UdfkitFound* found) { return *static_cast<const Found*>(found); }

// For udfkit_free_text.
inline char* new_text(const std::string& text) {
  char* copy = new char[text.size() + 1]();
  text.copy(copy, text.size());
  return copy;
}

// A list that ends in a null. One that is itself null is left out.
template <class Item = std::string>
loader::OptionalList<Item> items_of(const char* const* list) {
  if (list == nullptr) return loader::OptionalList<Item>::left_out();
  loader::OptionalList<Item> items;
  while (*list != nullptr) items.emplace_back(*list++);
  return items;
}

inline std::size_t checked_count(std::int64_t count) {
  if (count < 0 || count > INT32_MAX)
    throw loader::Error("the engine passed the count " + std::to_string(count) +
                        ", which is negative or 2^31 or more");
  return static_cast<std::size_t>(count);
}

// The caller's struct, which may come from an earlier or a later header, as this one has it.
template <class Struct>
Struct in_full(const Struct* given) {
  Struct full{};
  if (given == nullptr) return full;
  const std::span bytes(reinterpret_cast<const char*>(given), given->size);
  if (bytes.empty() || bytes.size() % alignof(Struct) != 0)
    throw loader::Error("a struct's size must be set to its sizeof");
  const std::size_t known = std::min(bytes.size(), sizeof full);
  // An option that is ignored could be one that limits what is loaded.
  bool has_unknown = std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; });
  std::memcpy(&full, given, known);
  if constexpr (requires { full.reserved; }) has_unknown = has_unknown || full.reserved != 0;
  if (has_unknown) throw loader::Error("these options need a later udfkit");
  return full;
}

// Null if `ask` is.
inline std::function<bool()> as_question(std::int32_t (*ask)(void*), void* context) {
  if (ask == nullptr) return nullptr;
  return [ask, context] { return ask(context) != 0; };
}

// Of the exception that is being handled.
const UdfkitFailure* current_failure() noexcept;

template <class Work>
const UdfkitFailure* guarded(Work work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_failure();
  }
}

}  // namespace udfkit::capi
