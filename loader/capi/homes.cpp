// Opening a home, with the callbacks that the engine gives it.
#include "handles.hpp"
#include "support/fail.hpp"
#include "support/log.hpp"
#include "udfkit/loader/options.hpp"
#include "udfkit/loader/text.hpp"

struct UdfkitDownload {
  std::size_t max_size;
  std::string bytes = {};
  UdfkitStatus status = UDFKIT_OK;
};

namespace udfkit::capi {
namespace {

std::string fetch_with(const UdfkitFetcher& fetcher, const loader::FetchRequest& request) {
  UdfkitDownload download{request.max_size};
  char message[2048] = {};
  UdfkitError error{sizeof error, message, sizeof message, -1, -1};
  const UdfkitStatus status = fetcher.fetch(fetcher.context, request.uri.c_str(),
                                            request.time_limit.count(), &download, &error);
  if (download.status == UDFKIT_OUT_OF_MEMORY) throw std::bad_alloc();
  if (download.status == UDFKIT_TOO_LARGE)
    loader::fail("it is larger than {} MiB", request.max_size >> 20);
  if (status == UDFKIT_OK) return std::move(download.bytes);
  const std::string cause = loader::as_valid_text({message, strnlen(message, sizeof message)});
  throw loader::Error(cause.empty() ? "the fetcher gave no cause" : cause,
                      status == UDFKIT_CANCELLED ? UDFKIT_CANCELLED : UDFKIT_FAILED);
}

std::map<std::string, loader::Fetcher> fetchers_of(const UdfkitFetcher* const* list) {
  std::map<std::string, loader::Fetcher> fetchers;
  for (; list != nullptr && *list != nullptr; ++list) {
    const UdfkitFetcher fetcher = in_full(*list);
    if (fetcher.scheme == nullptr || fetcher.fetch == nullptr)
      loader::fail("a fetcher needs a scheme and a function");
    fetchers[loader::to_lower(fetcher.scheme)] = std::bind_front(fetch_with, fetcher);
  }
  return fetchers;
}

loader::HostOptions host_options_of(const UdfkitOptions& given) {
  using Path = std::filesystem::path;
  loader::HostOptions options{
      .home = given.home != nullptr ? given.home : loader::default_home(),
      .auxpath = items_of<Path>(given.auxpath),
      .fetchers = fetchers_of(given.fetchers),
      .worker = given.worker != nullptr ? given.worker : loader::installed_worker(),
      .fences_everything = given.fences_everything != 0,
      .policy = {given.forbids_loading != 0, items_of<Path>(given.allowed_folders),
                 items_of(given.allowed_digests)},
      .is_interrupted = as_question(given.is_interrupted, given.interrupt_context),
      .log_file = given.log_file != nullptr ? given.log_file : ""};
  if (given.log_level != nullptr) set_option(options, "log_level", given.log_level);
  if (given.log == nullptr) return options;
  options.logger = loader::make_logger([log = given.log, context = given.log_context](
                                           const spdlog::details::log_msg& message) {
    log(context,
        std::clamp<int>(message.level - spdlog::level::debug, UDFKIT_LOG_DEBUG, UDFKIT_LOG_ERROR),
        message.payload.data(), message.payload.size());
  });
  return options;
}

}  // namespace
}  // namespace udfkit::capi

using namespace udfkit::capi;
namespace loader = udfkit::loader;

int32_t udfkit_host_revision() { return UDFKIT_HOST_REVISION; }

const char* udfkit_version() { return UDFKIT_VERSION; }

void udfkit_free_text(char* text) { delete[] text; }

UdfkitStatus udfkit_receive(UdfkitDownload* download, const void* bytes, size_t length) try {
  if (length > download->max_size - download->bytes.size()) download->status = UDFKIT_TOO_LARGE;
  if (download->status == UDFKIT_OK)
    download->bytes.append(static_cast<const char*>(bytes), length);
  return download->status;
} catch (const std::bad_alloc&) {
  return download->status = UDFKIT_OUT_OF_MEMORY;
}

const UdfkitFailure* udfkit_open(const UdfkitOptions* options, UdfkitHome** home) {
  return guarded([&] {
    const UdfkitOptions given = in_full(options);
    *home = new UdfkitHome{loader::Host(host_options_of(given)), given.validates_inputs != 0};
  });
}

void udfkit_close(UdfkitHome* home) { delete home; }
