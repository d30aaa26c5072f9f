#include "fence/replies.hpp"

#include "fence/pace.hpp"

namespace udfkit::loader {

ColumnView read_rows(WireReader& reply, Result& result, const Type& type, std::int64_t asked_rows,
                     const SliceSources& sources) {
  UdfkitResult* abi = result.start(asked_rows);
  abi->row_count = reply.get_column(type, *abi->column);
  return result.finish(abi->row_count < asked_rows ? UDFKIT_MORE : UDFKIT_OK, nullptr, sources);
}

void rethrow_from_row(const Error& error, std::int64_t first_row) {
  const bool has_row = error.row() && *error.row() <= max_offset;
  throw Error(error.what(), error.status(),
              has_row ? std::optional(*error.row() + first_row) : std::nullopt);
}

ColumnView JoinedResult::gather(std::int64_t row_count,
                                const std::function<ResultPart(std::int64_t)>& ask) {
  // Past this a result counts as very large, and may come in parts.
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  parts_.clear();
  for (std::size_t bytes = 0;;) {
    const auto [part, reply_size] = ask(parts_.size());
    bytes += reply_size;
    const bool is_last =
        parts_.size() + part.size() >= std::min(row_count, Pace::most_rows) || bytes > most_bytes;
    if (is_last && !has_last()) return part;
    for (std::int64_t row = 0; row < part.size(); ++row) parts_.add(part, row);
    if (is_last) return {parts_.finish(), parts_.type()};
  }
}

}  // namespace udfkit::loader
