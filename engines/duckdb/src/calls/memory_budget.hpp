#pragma once

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/storage/buffer_manager.hpp>

#include "udfkit/loader/state_pool.hpp"

namespace udfkit::duck {

// Counts a pool's states against memory_limit. DuckDB writes other data to disk to make room.
inline loader::StatePool::Reserve memory_budget(duckdb::ClientContext& context, std::string name) {
  // A prepared statement may outlive its database.
  return [owner = duckdb::weak_ptr<duckdb::DatabaseInstance>(context.db),
          name = std::move(name)](std::int64_t bytes) {
    const auto database = owner.lock();
    if (!database) return;
    duckdb::BufferManager& buffers = duckdb::BufferManager::GetBufferManager(*database);
    if (bytes < 0) return buffers.FreeReservedMemory(static_cast<duckdb::idx_t>(-bytes));
    try {
      buffers.ReserveMemory(static_cast<duckdb::idx_t>(bytes));
    } catch (const duckdb::OutOfMemoryException&) {
      throw duckdb::OutOfMemoryException(
          "%s: its states, which cannot be written to disk, do not fit in the memory_limit of %s",
          name, duckdb::StringUtil::BytesToHumanReadableString(buffers.GetMaxMemory()));
    }
  };
}

}  // namespace udfkit::duck
