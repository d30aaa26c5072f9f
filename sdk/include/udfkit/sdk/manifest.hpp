// Writes the manifest's notes at compile time, from the same declarations as the code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "udfkit/manifest.h"
#include "udfkit/sdk/function_class.hpp"

namespace udfkit {

struct Example {
  std::string_view call{};    // Such as "_FUNC_(' a ')".
  std::string_view result{};  // As the shell prints it.
};

// What UDFKIT_FUNCTION takes after the class, in this order. _FUNC_ stands for the function's name.
struct FunctionOptions {
  std::string_view name{};        // The default SQL name.
  std::string_view class_name{};  // By default the C++ name, with . for ::.
  std::string_view summary{};
  std::string_view help{};
  Example examples[8]{};
  bool deterministic = true;
  bool stateful = false;       // One object sees all of a call site's rows, in order.
  bool handles_null = false;   // For Value parameters; a std::optional parameter implies it.
  bool any_order = false;      // Of its elements, or of the rows that an aggregate gets.
  bool sees_instants = false;  // In a template's T or a Value, in place of their local time.
};

namespace detail {

// Quotes and escapes what is appended while it lives.
class JsonString {
 public:
  constexpr explicit JsonString(TextSink& out) : out_(out) { out_ += '"'; }
  constexpr ~JsonString() { out_ += '"'; }

  constexpr void operator+=(char c) {
    if (0 <= static_cast<signed char>(c) && c < ' ') {
      out_ += c < 16 ? "\\u000" : "\\u001";
      out_ += "0123456789abcdef"[c % 16];
      return;
    }
    if (c == '"' || c == '\\') out_ += '\\';
    out_ += c;
  }

  constexpr void operator+=(std::string_view text) {
    for (const char c : text) *this += c;
  }

 private:
  TextSink& out_;
};

constexpr void write_key(TextSink& out, std::string_view key) {
  out += ',';
  JsonString{out} += key;
  out += ':';
}

constexpr void write_text(TextSink& out, std::string_view key, std::string_view text) {
  if (text.empty()) return;
  write_key(out, key);
  JsonString{out} += text;
}

constexpr void write_flag(TextSink& out, std::string_view key, bool flag) {
  write_key(out, key);
  out += flag ? "true" : "false";
}

// Only instants need revision 2. The SDK uses the rest of it where the host has it.
constexpr void start_note(TextSink& out, bool has_instants = false) {
  out += has_instants ? "{\"abi\":2" : "{\"abi\":1";
}

template <class List>
constexpr void write_constants(TextSink& out) {
  write_key(out, "constants");
  out += '[';
  std::size_t count = 0;
  List::for_each([&]<class Each>(Each, std::size_t position) {
    if (!Each::is_constant) return;
    if (count++ != 0) out += ',';
    spell_number(out, position);
  });
  out += ']';
}

template <class Variants>
constexpr void write_variables(TextSink& out, std::size_t count) {
  write_key(out, "variables");
  out += '{';
  bool is_first = true;
  for (std::size_t variable = 0; variable < count; ++variable) {
    std::uint32_t types = allowed_types(Variants(), variable);
    if (types == 0) continue;
    if (!std::exchange(is_first, false)) out += ',';
    JsonString{out} += pattern_name(variable == 0 ? first_variable : second_variable);
    for (out += ":["; types != 0; types &= types - 1) {
      JsonString{out} += sql_text::type_name(__builtin_ctz(types));
      out += (types & (types - 1)) != 0 ? ',' : ']';
    }
  }
  out += '}';
}

template <class AnyForm, class V = FirstVariant<AnyForm>>
constexpr void write_signature(TextSink& out) {
  const auto pattern = pattern_of<AnyForm>();
  std::string_view pieces = pattern.text;
  out += "{\"parameters\":[";
  for (std::size_t position = 0; position < ListOf<V>::count(); ++position) {
    if (position != 0) out += ',';
    JsonString{out} += take_piece(pieces);
  }
  out += ']';
  write_text(out, "result", take_piece(pieces));
  write_flag(out, "variadic", ListOf<V>::is_variadic());
  write_constants<ListOf<V>>(out);
  if constexpr (V::variable_count() > 0)
    write_variables<typename AnyForm::Variants>(out, V::variable_count());
  out += '}';
}

struct InstantUse {
  bool in_parameters = false;
  bool anywhere = false;
};

template <class Class>
constexpr InstantUse uses_instants() {
  InstantUse use;
  Class::forms().for_each([&]<class AnyForm>(std::type_identity<AnyForm>) {
    const auto pattern = pattern_of<AnyForm>();
    for (std::string_view pieces = pattern.text; !pieces.empty();) {
      for (std::string_view piece = take_piece(pieces); !piece.empty();) {
        if (take_word(piece) != sql_text::type_name(UDFKIT_TYPE_INSTANT)) continue;
        use = {use.in_parameters || !pieces.empty(), true};
      }
    }
    for (std::size_t variable = 0; variable < AnyForm::Variables::size(); ++variable) {
      if ((allowed_types(typename AnyForm::Variants(), variable) >> UDFKIT_TYPE_INSTANT & 1) != 0)
        use = {true, true};
    }
  });
  return use;
}

constexpr void write_examples(TextSink& out, const FunctionOptions& options) {
  write_key(out, "examples");
  out += '[';
  for (const Example& example : options.examples) {
    if (example.call.empty()) break;
    out += &example == options.examples ? "{\"call\":" : ",{\"call\":";
    JsonString{out} += example.call;
    write_key(out, "result");
    JsonString{out} += example.result;
    out += '}';
  }
  out += ']';
}

constexpr void write_class_name(auto& out, std::string_view cpp_name,
                                const FunctionOptions& options) {
  if (!options.class_name.empty()) return out += options.class_name;
  if (cpp_name.starts_with("::")) cpp_name.remove_prefix(2);
  for (std::size_t index = 0; index < cpp_name.size(); ++index) {
    const bool is_scope = cpp_name[index] == ':';
    out += is_scope ? '.' : cpp_name[index];
    if (is_scope) ++index;
  }
}

template <class Class>
constexpr void write_behaviour(TextSink& out, const FunctionOptions& options) {
  bool handles_null = options.handles_null;
  bool forwards_on_close = false;
  // A list that left a generic overload out would mislead.
  constexpr bool has_list = !Class::checks_own_types();
  if (has_list) write_key(out, Class::is_typed() ? "signatures" : "templates");
  char separator = '[';
  Class::forms().for_each([&]<class AnyForm>(std::type_identity<AnyForm>) {
    using V = FirstVariant<AnyForm>;
    handles_null = handles_null || ListOf<V>::has_optional();
    if constexpr (Class::kind() == UDFKIT_KIND_TABLE)
      forwards_on_close = forwards_on_close || ForwardsOnClose<V>;
    if constexpr (has_list) {
      out += std::exchange(separator, ',');
      write_signature<AnyForm>(out);
    }
  });
  if (has_list) out += ']';
  if constexpr (!Class::is_typed()) {
    using First = typename decltype(Class::forms())::template At<0>;
    if (Class::count() == 1) write_constants<ListOf<FirstVariant<First>>>(out);
    if (options.sees_instants || uses_instants<Class>().in_parameters)
      write_flag(out, "instants", true);
  }
  write_flag(out, "deterministic", options.deterministic);
  write_flag(out, "any_order", options.any_order);
  write_flag(out, "stateful", options.stateful);
  write_flag(out, "handles_null", handles_null);
  write_flag(out, "forwards_on_close", forwards_on_close);
}

template <class Class>
constexpr void write_class_note(TextSink& out, std::string_view cpp_name,
                                const FunctionOptions& options) {
  if constexpr (Class::is_valid()) {
    start_note(out, options.sees_instants || uses_instants<Class>().anywhere);
  }
  write_key(out, "class");
  {
    JsonString name(out);
    write_class_name(name, cpp_name, options);
  }
  if constexpr (Class::is_valid()) {
    constexpr int kind = Class::kind();
    write_text(out, "kind",
               kind == UDFKIT_KIND_SCALAR  ? "scalar"
               : kind == UDFKIT_KIND_TABLE ? "table"
                                           : "aggregate");
    write_behaviour<Class>(out, options);
  }
  write_text(out, "name", options.name);
  write_text(out, "summary", options.summary);
  write_text(out, "help", options.help);
  write_examples(out, options);
  out += '}';
}

constexpr void write_plugin_note(TextSink& out, std::string_view name, std::string_view version) {
  start_note(out);
  write_text(out, "plugin", name);
  write_text(out, "version", version);
  out += '}';
}

template <class Text>
struct Note {
  std::uint32_t owner_size = sizeof UDFKIT_NOTE_OWNER;
  std::uint32_t text_size = sizeof(Text);
  std::uint32_t type = UDFKIT_NOTE_TYPE;
  char owner[8] = UDFKIT_NOTE_OWNER;
  Text text;
};

template <class Write>
consteval auto make_note(Write write) {
  return Note<decltype(make_text(write))>{.text = make_text(write)};
}

}  // namespace detail
}  // namespace udfkit
