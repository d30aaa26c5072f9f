// The two macros that turn classes into a plugin.
#pragma once

#include <cstdint>
#include <vector>

#include "udfkit/abi.h"
#include "udfkit/sdk/manifest.hpp"

namespace udfkit::detail {

// UDFKIT_PLUGIN defines this. The name is what the linker reports when that macro is missing.
[[gnu::visibility("hidden")]] std::vector<const UdfkitFunction*>& one_file_needs_UDFKIT_PLUGIN();

struct Registration {
  explicit Registration(const UdfkitFunction& function) {
    one_file_needs_UDFKIT_PLUGIN().push_back(&function);
  }
};

}  // namespace udfkit::detail

// Declares a class or a class template as a function, once, outside any function or class. The rest
// of the arguments fill in udfkit::FunctionOptions. Name a class whose C++ name has a comma with a
// `using` first.
#define UDFKIT_FUNCTION(Class, ...) UDFKIT_DETAIL_FUNCTION(__COUNTER__, Class, __VA_ARGS__)
#define UDFKIT_DETAIL_FUNCTION(id, Class, ...) \
  UDFKIT_DETAIL_FUNCTION_WITH_ID(id, Class, __VA_ARGS__)
#define UDFKIT_DETAIL_FUNCTION_WITH_ID(id, Class, ...)                                         \
  static constexpr ::udfkit::FunctionOptions udfkit_options_##id{__VA_ARGS__};                 \
  UDFKIT_NOTE_ATTRIBUTES static constexpr auto udfkit_note_##id =                              \
      ::udfkit::detail::make_note([](::udfkit::detail::TextSink& out) {                        \
        ::udfkit::detail::write_class_note<decltype(::udfkit::detail::class_of<Class>())>(     \
            out, #Class, udfkit_options_##id);                                                 \
      });                                                                                      \
  static constexpr auto udfkit_class_name_##id =                                               \
      ::udfkit::detail::make_text([](::udfkit::detail::TextSink& out) {                        \
        ::udfkit::detail::write_class_name(out, #Class, udfkit_options_##id);                  \
      });                                                                                      \
  static constexpr UdfkitFunction udfkit_function_##id =                                       \
      decltype(::udfkit::detail::class_of<Class>())::table_entry(udfkit_class_name_##id.text); \
  static const ::udfkit::detail::Registration udfkit_registration_##id(udfkit_function_##id)

// Names the plugin, in exactly one of its files and outside any namespace.
#define UDFKIT_PLUGIN(name, version)                                                             \
  std::vector<const UdfkitFunction*>& udfkit::detail::one_file_needs_UDFKIT_PLUGIN() {           \
    /* Never destroyed: a host's threads may outlive static destructors. */                      \
    static auto* const functions = new std::vector<const UdfkitFunction*>();                     \
    return *functions;                                                                           \
  }                                                                                              \
  extern "C" const UdfkitPlugin* udfkit_plugin_entry(std::int32_t) {                             \
    const auto& functions = ::udfkit::detail::one_file_needs_UDFKIT_PLUGIN();                    \
    static const UdfkitPlugin plugin{sizeof plugin, static_cast<std::int64_t>(functions.size()), \
                                     functions.data()};                                          \
    return &plugin;                                                                              \
  }                                                                                              \
  UDFKIT_NOTE_ATTRIBUTES static constexpr auto udfkit_plugin_note =                              \
      ::udfkit::detail::make_note([](::udfkit::detail::TextSink& out) {                          \
        ::udfkit::detail::write_plugin_note(out, name, version);                                 \
      })
