// Types that last as long as the plugin, since the host's last only as long as one object.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/sdk/error.hpp"
#include "udfkit/sql_text/type_names.hpp"

namespace udfkit::detail {

// What the spellings of a template's signature may hold beside types.
enum PatternId : std::int32_t { any_type = -1, first_variable = -2, second_variable = -3 };

constexpr std::string_view pattern_name(std::int32_t id) {
  if (id >= 0) return sql_text::type_name(id);
  return id == any_type ? "any" : id == first_variable ? "T" : "U";
}

class KeptType {
 public:
  // The spelling is one that the host or the SDK has written. Safe on any thread.
  static const UdfkitType& find(std::string_view spelling) {
    const KeptType* known = __atomic_load_n(&latest(), __ATOMIC_ACQUIRE);
    while (known != nullptr && known->spelling_ != spelling) known = known->earlier_;
    if (known != nullptr) return known->abi_;
    // Two threads may both add one, which does no harm. A lock could be held across a fork.
    auto* added = new KeptType(spelling);
    while (!__atomic_compare_exchange_n(&latest(), &added->earlier_, added, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return added->abi_;
  }

 private:
  [[gnu::visibility("hidden")]] static KeptType*& latest() {
    static KeptType* type = nullptr;
    return type;
  }

  explicit KeptType(std::string_view spelling) : spelling_(spelling) {
    const std::string_view name = spelling.substr(0, spelling.find_first_of("<("));
    abi_.id = second_variable;
    while (abi_.id < sql_text::type_count && pattern_name(abi_.id) != name) ++abi_.id;
    if (abi_.id == sql_text::type_count) throw Error("the type " + spelling_ + " is unknown");
    if (spelling.starts_with("decimal(")) {
      char* comma = nullptr;
      abi_.precision = static_cast<int>(std::strtol(&spelling_[name.size() + 1], &comma, 10));
      abi_.scale = static_cast<int>(std::strtol(comma + 1, nullptr, 10));
    } else if (name.size() < spelling.size()) {
      add_children(spelling.substr(name.size() + 1));
    }
    abi_.size = sizeof abi_;
    abi_.spelling = spelling_.c_str();
  }

  void add_children(std::string_view text) {
    while (!text.empty()) {
      if (abi_.id == UDFKIT_TYPE_STRUCT) names_.push_back(take_field_name(text));
      children_.push_back(&find(take_until(text, ",>")));
    }
    for (const std::string& name : names_) name_pointers_.push_back(name.c_str());
    abi_.child_count = static_cast<std::int32_t>(children_.size());
    abi_.children = children_.data();
    abi_.field_names = name_pointers_.data();
  }

  // Up to one of the marks outside any brackets and quotes, which it drops.
  static std::string_view take_until(std::string_view& text, std::string_view marks) {
    std::size_t end = 0;
    bool is_quoted = false;
    for (int depth = 0; end < text.size(); ++end) {
      if (text[end] == '`') is_quoted = !is_quoted;
      if (is_quoted) continue;
      if (depth == 0 && marks.find(text[end]) != std::string_view::npos) break;
      if (text[end] == '<' || text[end] == '(') ++depth;
      if (text[end] == '>' || text[end] == ')') --depth;
    }
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(end < text.size() ? end + 1 : end);
    return taken;
  }

  static std::string take_field_name(std::string_view& text) {
    const std::string_view spelled = take_until(text, ":");
    if (!spelled.starts_with('`')) return std::string(spelled);
    std::string name;
    for (std::size_t index = 1; index + 1 < spelled.size();
         index += spelled[index] == '`' ? 2U : 1U)
      name += spelled[index];
    return name;
  }

  UdfkitType abi_{};
  std::string spelling_;
  std::vector<const UdfkitType*> children_;
  std::vector<std::string> names_;
  std::vector<const char*> name_pointers_;
  KeptType* earlier_ = nullptr;
};

}  // namespace udfkit::detail
