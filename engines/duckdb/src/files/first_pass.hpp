// Reading files while the session's own connection is busy binding the query that names them.
#pragma once

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/connection.hpp>
#include <functional>
#include <map>

namespace udfkit::duck {

// It has the session's functions and its interrupt, but none of its tables that are not committed.
class SideConnection {
 public:
  explicit SideConnection(duckdb::ClientContext& context);

  // Returns the names of the columns.
  std::vector<std::string> stream(const std::string& sql,
                                  const std::function<void(duckdb::DataChunk&)>& take = nullptr);

 private:
  duckdb::ClientContext& context_;
  duckdb::Connection connection_;
};

// Of the files' names, sizes and times.
std::string stamp_of_files(const std::vector<std::string>& paths);

// A pass over whole files is made once a session, for as long as they and the key are unchanged.
template <class Survey>
const Survey& cached(duckdb::ClientContext& context, const std::vector<std::string>& paths,
                     const std::string& key, const std::function<Survey()>& make) {
  struct Cache final : duckdb::ClientContextState {
    std::map<std::string, std::pair<std::string, Survey>> by_key;
  };
  auto& [stamp, survey] =
      context.registered_state->GetOrCreate<Cache>(typeid(Survey).name())->by_key[key];
  if (std::string now = stamp_of_files(paths); now != stamp) {
    survey = make();
    stamp = std::move(now);
  }
  return survey;
}

}  // namespace udfkit::duck
