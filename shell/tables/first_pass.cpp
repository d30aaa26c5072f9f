#include "shell/tables/first_pass.hpp"

#include <sys/stat.h>

#include "calls/dispatchers.hpp"
#include "calls/session_state.hpp"

namespace udfkit::shell {

SideConnection::SideConnection(duckdb::ClientContext& context)
    : context_(context), connection_(*context.db) {
  duck::attach_session(*connection_.context, duck::SessionState::of(context).session);
  // DuckDB's threads read ahead only as far as this.
  duckdb::ClientConfig::GetConfig(*connection_.context).streaming_buffer_size = 32 << 20;
}

std::vector<std::string> SideConnection::stream(
    const std::string& sql, const std::function<void(duckdb::DataChunk&)>& take) {
  const auto result = connection_.SendQuery(sql);
  while (!result->HasError()) {
    if (context_.interrupted) throw duckdb::InterruptException();
    const auto chunk = result->Fetch();
    if (!chunk || chunk->size() == 0) break;
    if (take) take(*chunk);
  }
  if (result->HasError()) result->ThrowError();
  return {result->names.begin(), result->names.end()};
}

std::string stamp_of_files(const std::vector<std::string>& paths) {
  std::string stamp;
  for (const std::string& path : paths) {
    struct stat status {};
    stat(path.c_str(), &status);
    for (const auto part : {static_cast<long>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                            status.st_ctim.tv_nsec})
      stamp += std::to_string(part) + " ";
  }
  return stamp;
}

}  // namespace udfkit::shell
