#include "handles.hpp"

namespace udfkit::capi {
namespace {

static_assert(UDFKIT_MALFORMED == loader::status_malformed && UDFKIT_LOST == loader::status_lost);

constexpr UdfkitFailure out_of_memory{sizeof(UdfkitFailure), "out of memory", -1,
                                      UDFKIT_OUT_OF_MEMORY};

struct Failure : UdfkitFailure {
  explicit Failure(loader::Error cause) : UdfkitFailure(), error(std::move(cause)) {
    size = sizeof(UdfkitFailure);
    message = error.what();
    row = error.row().value_or(-1);
    status = error.status();
  }

  loader::Error error;
};

}  // namespace

const UdfkitFailure* current_failure() noexcept try {
  try {
    throw;
  } catch (const loader::Error& error) {
    return new Failure(error);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return new Failure(loader::Error(error.what()));
  }
} catch (const std::bad_alloc&) {
  return &out_of_memory;
}

}  // namespace udfkit::capi

void udfkit_free_failure(const UdfkitFailure* failure) {
  if (failure != &udfkit::capi::out_of_memory)
    delete static_cast<const udfkit::capi::Failure*>(failure);
}
