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
  bool stateful = false;      // One object sees all of a call site's rows, in order.
  bool handles_null = false;  // For Value parameters; a std::optional parameter implies it.
  bool any_order = false;     // Of its elements, or of the rows that an aggregate gets.
};

namespace detail {

// Run once with no memory to learn the size, and once more to write.
class TextSink {
 public:
  constexpr explicit TextSink(char* memory = nullptr) : memory_(memory) {}

  constexpr void operator+=(char c) {
    if (memory_ != nullptr) memory_[size_] = c;
    ++size_;
  }

  constexpr void operator+=(std::string_view text) {
    for (const char c : text) *this += c;
  }

  constexpr std::size_t size() const { return size_; }

 private:
  char* memory_;
  std::size_t size_ = 0;
};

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

// The SDK uses what later revisions add only where the host has it.
constexpr void start_note(TextSink& out) { out += "{\"abi\":1"; }

template <class T>
constexpr void write_type(TextSink& out) {
  JsonString spelling(out);
  Codec<T>::spell(spelling);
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

template <class F>
constexpr void write_signature(TextSink& out) {
  out += "{\"parameters\":[";
  ListOf<F>::for_each([&]<class Each>(Each, std::size_t position) {
    if (position != 0) out += ',';
    write_type<typename Each::Type>(out);
  });
  out += ']';
  write_key(out, "result");
  write_type<ResultOf<F>>(out);
  write_flag(out, "variadic", ListOf<F>::is_variadic());
  write_constants<ListOf<F>>(out);
  out += '}';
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
  std::size_t count = 0;
  if (!Class::is_generic()) out += ",\"signatures\":[";
  Class::for_each([&]<class F>(std::type_identity<F>) {
    handles_null = handles_null || ListOf<F>::has_optional();
    if constexpr (Class::kind() == UDFKIT_KIND_TABLE)
      forwards_on_close = forwards_on_close || ForwardsOnClose<F>;
    if constexpr (Class::is_generic()) {
      if (Class::count() == 1) write_constants<ListOf<F>>(out);
    } else {
      if (count++ != 0) out += ',';
      write_signature<F>(out);
    }
  });
  if (!Class::is_generic()) out += ']';
  write_flag(out, "deterministic", options.deterministic);
  write_flag(out, "any_order", options.any_order);
  write_flag(out, "stateful", options.stateful);
  write_flag(out, "handles_null", handles_null);
  write_flag(out, "forwards_on_close", forwards_on_close);
}

template <class Class>
constexpr void write_class_note(TextSink& out, std::string_view cpp_name,
                                const FunctionOptions& options) {
  start_note(out);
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

// Padded with NULs to a multiple of 4, and with at least one.
template <std::size_t Length>
struct PaddedText {
  char text[Length / 4 * 4 + 4]{};
};

template <class Write>
consteval auto make_text(Write) {
  constexpr std::size_t length = [] {
    TextSink counter;
    Write()(counter);
    return counter.size();
  }();
  PaddedText<length> padded;
  TextSink out(padded.text);
  Write()(out);
  return padded;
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
