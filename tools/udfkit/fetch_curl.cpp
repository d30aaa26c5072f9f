#include <curl/curl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "transfer.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

bool has_tls(std::string_view uri) { return loader::to_lower(uri).starts_with("https://"); }

struct Download {
  Transfer transfer;
  std::string bytes = {};
  std::optional<loader::Error> reason_to_stop = std::nullopt;
};

std::size_t on_data(char* data, std::size_t, std::size_t size, void* context) {
  try {
    static_cast<Download*>(context)->bytes.append(data, size);
    return size;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

int on_progress(void* context, curl_off_t total, curl_off_t, curl_off_t, curl_off_t) {
  auto& download = *static_cast<Download*>(context);
  download.reason_to_stop =
      download.transfer.check(download.bytes.size(), static_cast<std::uintmax_t>(total));
  return download.reason_to_stop ? 1 : 0;
}

void use_certificates(CURL* curl) {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* bundle = std::getenv(variable); bundle != nullptr && *bundle != '\0') {
      if (access(bundle, R_OK) != 0)
        throw loader::Error(fmt::format("{} names {}, which cannot be read", variable, bundle));
      curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
      return;
    }
  }
  // A distribution's own libcurl knows where they are. That of a release runs on all distributions.
  char* built_in = nullptr;
  curl_easy_getinfo(curl, CURLINFO_CAINFO, &built_in);
  if (built_in != nullptr) return;
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(bundle, R_OK) != 0) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    return;
  }
}

// Returns where it redirects to, if it does. Only curl's fixed messages are passed on, since its
// detailed ones quote the URI.
std::optional<std::string> get(const std::string& uri, Download& download) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  if (curl == nullptr) throw loader::Error("libcurl cannot start");
  download.bytes.clear();
  curl_easy_setopt(curl, CURLOPT_URL, uri.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "udfkit/" UDFKIT_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NETRC,
                   static_cast<long>(has_tls(uri) ? CURL_NETRC_OPTIONAL : CURL_NETRC_IGNORED));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &download);
  if (has_tls(uri)) use_certificates(curl);

  const CURLcode outcome = curl_easy_perform(curl);
  long status = 0;
  char* redirect = nullptr;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
  if (download.reason_to_stop) throw loader::Error(*download.reason_to_stop);
  if (outcome == CURLE_PEER_FAILED_VERIFICATION) {
    throw loader::Error(
        fmt::format("{}; it must have the host's name, and be signed by one of the system's CA "
                    "certificates or of those in SSL_CERT_FILE",
                    curl_easy_strerror(outcome)));
  }
  if (outcome != CURLE_OK && outcome != CURLE_HTTP_RETURNED_ERROR)
    throw loader::Error(curl_easy_strerror(outcome));
  if (redirect != nullptr) return redirect;
  if (status != 200) throw loader::Error(fmt::format("the server answered with status {}", status));
  return std::nullopt;
}

}  // namespace

std::string fetch_with_curl(const loader::FetchRequest& request, Terminal& terminal) {
  constexpr int most_redirects = 10;
  Download download{{request, terminal}};
  std::string uri = request.uri;
  // curl could follow them itself, but cannot allow http:// only until the first https://.
  for (int redirects = 0; const std::optional<std::string> next = get(uri, download); ++redirects) {
    if (has_tls(uri) && !has_tls(*next))
      throw loader::Error("it redirects from https:// to a place without TLS");
    if (redirects == most_redirects)
      throw loader::Error(fmt::format("it redirects more than {} times", most_redirects));
    uri = *next;
  }
  return std::move(download.bytes);
}

}  // namespace udfkit::tool
