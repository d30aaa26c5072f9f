// Reading files while the session's own connection is busy binding the query that names them.
#pragma once

#include <deque>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <functional>
#include <future>
#include <map>

#include "shell/connection.hpp"

namespace udfkit::shell {

// It has the session's functions and its interrupt, but none of its tables that are not committed.
class SideConnection {
 public:
  explicit SideConnection(duckdb::ClientContext& context);

  // Returns the names of the columns.
  std::vector<std::string> stream(const std::string& sql,
                                  const std::function<void(duckdb::DataChunk&)>& take = nullptr);

  // Several threads each `add` some chunks, with the number of rows before each, to a copy of
  // `empty`. The copies are merged in the order of their rows.
  template <class Survey, class Add>
  Survey survey(const std::string& sql, const Survey& empty, const Add& add) {
    constexpr std::size_t chunks_of_a_part = 16;
    const auto threads =
        static_cast<std::size_t>(duckdb::TaskScheduler::GetScheduler(context_).NumberOfThreads());
    Survey whole = empty;
    std::deque<std::future<Survey>> parts;
    std::deque<duckdb::DataChunk> chunks;
    std::int64_t row_count = 0;
    std::int64_t rows_before = 0;
    const auto start_part = [&](std::launch policy) {
      parts.push_back(std::async(policy, [&, own = std::exchange(chunks, {}),
                                          first = std::exchange(rows_before, row_count)]() mutable {
        Survey part = empty;
        for (duckdb::DataChunk& chunk : own)
          add(part, chunk, std::exchange(first, first + static_cast<std::int64_t>(chunk.size())));
        return part;
      }));
    };
    stream(sql, [&](duckdb::DataChunk& chunk) {
      row_count += static_cast<std::int64_t>(chunk.size());
      chunks.emplace_back().Move(chunk);
      if (chunks.size() < chunks_of_a_part) return;
      start_part(std::launch::async | std::launch::deferred);
      for (; parts.size() >= threads; parts.pop_front()) whole.merge(parts.front().get());
    });
    start_part(std::launch::deferred);
    for (std::future<Survey>& part : parts) whole.merge(part.get());
    return whole;
  }

 private:
  duckdb::ClientContext& context_;
  Connection connection_;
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

}  // namespace udfkit::shell
