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

// Several threads each fill a copy of an empty survey. The copies are merged in order.
template <class Survey>
class Surveyors {
 public:
  Surveyors(duckdb::ClientContext& context, const Survey& empty)
      : threads_(static_cast<std::size_t>(
            duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads())),
        empty_(empty),
        whole_(empty) {}

  // The first part needs no thread, which a small file would wait for.
  template <class Fill>
  void start(Fill fill) {
    const bool is_here = !std::exchange(has_started_, true) || threads_ == 1;
    parts_.push_back(
        std::async(is_here ? std::launch::deferred : std::launch::async | std::launch::deferred,
                   [this, fill = std::move(fill)]() mutable {
                     Survey part = empty_;
                     fill(part);
                     return part;
                   }));
    merge_until(threads_ - 1);
  }

  // Of the parts that are done.
  const Survey& so_far() const { return whole_; }

  Survey finish() {
    merge_until(0);
    return std::move(whole_);
  }

 private:
  void merge_until(std::size_t left) {
    for (; parts_.size() > left; parts_.pop_front()) whole_.merge(parts_.front().get());
  }

  const std::size_t threads_;
  const Survey empty_;
  Survey whole_;
  bool has_started_ = false;
  std::deque<std::future<Survey>> parts_;
};

// It has the session's functions and its interrupt, but none of its tables that are not committed.
class SideConnection {
 public:
  explicit SideConnection(duckdb::ClientContext& context);

  // Returns the names of the columns.
  std::vector<std::string> stream(const std::string& sql,
                                  const std::function<void(duckdb::DataChunk&)>& take = nullptr);

  // Surveyors `add` each chunk, with the number of rows before it, to a copy of `empty`.
  template <class Survey, class Add>
  Survey survey(const std::string& sql, const Survey& empty, const Add& add) {
    constexpr std::size_t chunks_of_a_part = 16;
    Surveyors<Survey> surveyors(context_, empty);
    std::deque<duckdb::DataChunk> chunks;
    std::int64_t row_count = 0;
    std::int64_t rows_before = 0;
    const auto take_part = [&] {
      return [&, own = std::exchange(chunks, {}),
              first = std::exchange(rows_before, row_count)](Survey& part) mutable {
        for (duckdb::DataChunk& chunk : own)
          add(part, chunk, std::exchange(first, first + static_cast<std::int64_t>(chunk.size())));
      };
    };
    stream(sql, [&](duckdb::DataChunk& chunk) {
      row_count += static_cast<std::int64_t>(chunk.size());
      chunks.emplace_back().Move(chunk);
      if (chunks.size() == chunks_of_a_part) surveyors.start(take_part());
    });
    surveyors.start(take_part());
    return surveyors.finish();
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
