// What `initialize` sees: the call site and the host.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/abi.h"
#include "udfkit/sdk/shared.hpp"
#include "udfkit/sdk/value.hpp"

namespace udfkit {

enum class LogLevel {
  Debug = UDFKIT_LOG_DEBUG,
  Info = UDFKIT_LOG_INFO,
  Warning = UDFKIT_LOG_WARNING,
  Error = UDFKIT_LOG_ERROR,
};

// A function may keep a copy for as long as its object lives.
class Host {
 public:
  explicit Host(const UdfkitHost& host) : host_(&host) {}

  void log(LogLevel level, std::string_view message) const {
    host_->log(host_, static_cast<std::int32_t>(level), message.data(), message.size());
  }

  // The value given by `SET key=value`.
  std::optional<std::string_view> setting(const std::string& key) const {
    const char* value = host_->get_setting(host_, key.c_str());
    if (value == nullptr) return std::nullopt;
    return value;
  }

  // Where to read the data file that was added under this name.
  std::string file_path(const std::string& name) const {
    const char* path = host_->get_file_path(host_, name.c_str());
    if (path == nullptr)
      throw Error("needs the file '" + name + "'; add it with ADD FILE or USING FILE");
    return path;
  }

  // For long loops: ends the call if the query was cancelled.
  void check_cancelled() const {
    if (host_->is_cancelled(host_) != 0) throw Error("", UDFKIT_CANCELLED);
  }

 private:
  const UdfkitHost* host_;
};

// Valid only during `initialize`; the types and constants that it gives last as long as the
// function's object. Arguments count from 0.
class Call {
 public:
  static constexpr std::size_t any_number() { return std::numeric_limits<std::size_t>::max(); }

  Call(const UdfkitCall& call, UdfkitBinding& binding) : call_(&call), binding_(&binding) {}

  std::size_t size() const { return static_cast<std::size_t>(call_->argument_count); }
  bool is_distinct() const { return call_->is_distinct != 0; }
  Host host() const { return Host(*call_->host); }
  TypeView type(std::size_t argument) const { return TypeView(raw_type(argument)); }

  bool is_constant(std::size_t argument) const {
    return argument < size() && call_->constants[argument] != nullptr;
  }

  // Refuses the call unless the argument is a constant of type T, and not NULL unless T can be.
  template <detail::SqlType T = Value>
  T constant(std::size_t argument) const {
    require<T>(argument);
    if (!is_constant(argument)) throw ArgumentError(argument, "must be a constant");
    const Value value({call_->constants[argument], &raw_type(argument)}, 0);
    if (value.is_null() && !detail::IsNullable<T>::value) {
      throw ArgumentError(argument, "must not be NULL");
    }
    return value.as<T>();
  }

  // For an argument that may be left out.
  template <detail::SqlType T>
  T constant(std::size_t argument, std::type_identity_t<T> fallback) const {
    return argument < size() ? constant<T>(argument) : fallback;
  }

  // Refuses the call unless the argument has type T or is an untyped NULL.
  template <detail::SqlType T>
  void require(std::size_t argument) const {
    if (!detail::can_read<T>(raw_type(argument))) refuse_type(argument, detail::spelling_of<T>());
  }

  // For a generic function: has the host convert arguments as Hive's converters do, or refuse the
  // call. If one has another type, initialize ends here and starts again on a new object.
  void convert(const std::vector<std::size_t>& arguments, const Type& wanted) const {
    bool has_asked = false;
    for (const std::size_t argument : arguments) has_asked |= request_type(argument, wanted);
    if (has_asked) throw Error("", UDFKIT_MORE);
  }

  // The same, with a type for each argument.
  void convert_each(const std::vector<Type>& wanted) const {
    bool has_asked = false;
    for (std::size_t argument = 0; argument < wanted.size(); ++argument)
      has_asked |= request_type(argument, wanted[argument]);
    if (has_asked) throw Error("", UDFKIT_MORE);
  }

  template <detail::SqlType T>
  void convert(std::size_t argument) const {
    convert({argument}, Type::of<T>());
  }

  // The positions first, first + step and so on, to the last argument.
  std::vector<std::size_t> arguments_from(std::size_t first, std::size_t step = 1) const {
    std::vector<std::size_t> positions;
    for (; first < size(); first += step) positions.push_back(first);
    return positions;
  }

  [[noreturn]] void refuse_type(std::size_t argument, const std::string& wanted) const {
    throw ArgumentError(argument, "must be " + wanted + ", but is " + type(argument).spelling());
  }

  void require_count(std::size_t count) const { require_count(count, count); }

  void require_count(std::size_t least, std::size_t most) const {
    if (least <= size() && size() <= most) return;
    std::string wanted = detail::digits(least);
    if (most == any_number()) {
      wanted = "at least " + wanted;
    } else if (most != least) {
      wanted += " to " + detail::digits(most);
    }
    const bool is_one = least == 1 && (most == 1 || most == any_number());
    throw Error("takes " + wanted + (is_one ? " argument" : " arguments") + ", but got " +
                    detail::digits(size()),
                UDFKIT_BAD_ARGUMENT);
  }

  // Makes something once for the whole process, such as a dictionary, and returns it. Other calls
  // and later statements get the same, until a file or a setting that initialize has asked for by
  // then changes. So the key must hold all else that `make` depends on, such as a constant
  // argument. The data outlives the call, and may point at no constant or setting.
  template <class Make>
  const auto& shared(std::string_view key, Make make) const {
    using Data = std::remove_cvref_t<decltype(make())>;
    const std::string full_key = detail::key_with_type<Data>(key);
    if (detail::keeps_shared_data(*call_))
      return detail::share_in_process<Data>(*call_, full_key, make);
    return detail::share_in_bind<Data>(*call_, *binding_, full_key, make);
  }

  // Without a key it is made once for all threads of this call site, and outlives the function's
  // object. Call this form at most once in `initialize`.
  template <class Make>
  const auto& shared(Make make) const {
    if (detail::DataOfBind::find(binding_->shared, "") != nullptr)
      throw Error("initialize called shared() twice");
    return detail::share_in_bind<std::remove_cvref_t<decltype(make())>>(*call_, *binding_, "",
                                                                        make);
  }

 private:
  // False if the argument has that type already.
  bool request_type(std::size_t argument, const Type& wanted) const {
    if (wanted.spelling() == raw_type(argument).spelling) return false;
    call_->request_type(call_, static_cast<std::int64_t>(argument), wanted.spelling().c_str());
    return true;
  }

  const UdfkitType& raw_type(std::size_t argument) const {
    if (argument >= size()) require_count(argument + 1, any_number());
    return *call_->argument_types[argument];
  }

  const UdfkitCall* call_;
  UdfkitBinding* binding_;
};

}  // namespace udfkit
