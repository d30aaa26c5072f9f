// What stands behind Call::shared: data of one bind, and data that the host keeps for many.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "udfkit/sdk/error.hpp"

namespace udfkit::detail {

// Its address stands for the type in this loaded copy of the plugin.
template <class T>
[[gnu::visibility("hidden")]] inline char type_tag = 0;

// So that one key can never give data of another type.
template <class T>
std::string key_with_type(std::string_view key) {
  const void* const tag = &type_tag<T>;
  return std::string(reinterpret_cast<const char*>(&tag), sizeof tag).append(key);
}

// A list, which the first instance of a bind makes and the others read.
struct DataOfBind {
  DataOfBind() = default;
  DataOfBind(const DataOfBind&) = delete;
  virtual ~DataOfBind() = default;

  static void release(void* first) {
    for (auto* item = static_cast<DataOfBind*>(first); item != nullptr;) {
      DataOfBind* const earlier = item->earlier;
      delete item;
      item = earlier;
    }
  }

  static const DataOfBind* find(const void* first, std::string_view key) {
    const auto* item = static_cast<const DataOfBind*>(first);
    while (item != nullptr && item->key != key) item = item->earlier;
    return item;
  }

  std::string key;
  DataOfBind* earlier = nullptr;
};

template <class T>
struct DataOfBindAs final : DataOfBind {
  template <class Make>
  explicit DataOfBindAs(Make& make) : data(make()) {}

  const T data;
};

template <class T, class Make>
const T& share_in_bind(const UdfkitCall& call, UdfkitBinding& binding, std::string key,
                       Make& make) {
  const DataOfBind* item =
      DataOfBind::find(call.shared != nullptr ? call.shared : binding.shared, key);
  if (item == nullptr) {
    if (call.shared != nullptr) throw Error("initialize asked for other shared data than before");
    DataOfBind* const made = new DataOfBindAs<T>(make);
    made->key = std::move(key);
    made->earlier = static_cast<DataOfBind*>(binding.shared);
    binding.shared = made;
    binding.release_shared = DataOfBind::release;
    item = made;
  }
  return static_cast<const DataOfBindAs<T>*>(item)->data;
}

// A host of revision 1 does not.
inline bool keeps_shared_data(const UdfkitCall& call) {
  return call.size > offsetof(UdfkitCall, share) && call.share != nullptr;
}

template <class T, class Make>
const T& share_in_process(const UdfkitCall& call, const std::string& key, Make& make) {
  // No exception may pass through the host, so it waits here.
  struct Context {
    Make& make;
    std::exception_ptr failure;
  } context{make, nullptr};
  UdfkitShared shared{};
  shared.size = sizeof shared;
  shared.key = key.data();
  shared.key_length = key.size();
  shared.context = &context;
  shared.make = [](UdfkitShared* made, UdfkitError* error) noexcept -> UdfkitStatus {
    Context& own = *static_cast<Context*>(made->context);
    try {
      T* const data = new T(own.make());
      made->data = data;
      made->release = [](void* unused) { delete static_cast<T*>(unused); };
      if constexpr (requires { data->memory_size(); })
        made->memory_size = static_cast<std::int64_t>(data->memory_size());
      return UDFKIT_OK;
    } catch (...) {
      own.failure = std::current_exception();
      return report_current_exception(*error);
    }
  };
  char message[1024] = {};
  UdfkitError error{sizeof error, message, sizeof message, -1, -1};
  const UdfkitStatus status = call.share(&call, &shared, &error);
  if (status == UDFKIT_OK) return *static_cast<const T*>(shared.data);
  if (context.failure) std::rethrow_exception(context.failure);
  throw Error(message, status);
}

}  // namespace udfkit::detail
