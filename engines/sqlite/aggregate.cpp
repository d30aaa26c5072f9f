// A group keeps its rows: a later one may change an argument's type, and SQLite does not say
// whether a window will take rows away again.
#include "callbacks.hpp"
#include "connection.hpp"

namespace udfkit::sqlite {
namespace {

struct AggregateSite final : Site, std::enable_shared_from_this<AggregateSite> {
  using Site::Site;
  Row row;
};

class State {
 public:
  explicit State(std::shared_ptr<Caller> caller) : caller_(std::move(caller)) {
    const loader::StateLayout layout = caller_->call().function->state_layout();
    memory_.resize(layout.size + layout.alignment);
    std::size_t room = memory_.size();
    std::align(layout.alignment, layout.size, address_ = memory_.data(), room);
    caller_->aggregate->create_states({&address_, 1});
  }
  State(const State&) = delete;
  ~State() { caller_->aggregate->destroy_states({&address_, 1}); }

  const Call& call() const { return caller_->call(); }

  void add(const Row& row) {
    constexpr std::int64_t batch_rows = 2048;
    caller_->add(row);
    if (caller_->row_count() == batch_rows) flush();
  }

  void give_answer(sqlite3_context* context) {
    flush();
    give_value(context, caller_->aggregate->terminate({&address_, 1}), 0);
  }

 private:
  void flush() {
    if (caller_->row_count() > 0)
      caller_->aggregate->iterate(caller_->take_batch(), {&address_, 1});
  }

  const std::shared_ptr<Caller> caller_;
  std::vector<std::byte> memory_;
  void* address_ = nullptr;
};

class Group {
 public:
  Group(std::shared_ptr<AggregateSite> site, const Row& row)
      : site_(std::move(site)), types_(row.size()) {
    for (const Cell& cell : row) cell.pack(example_);
  }

  void add(const Row& row) {
    was_skipped_.push_back(site_->target().skips(row));
    if (was_skipped_.back()) return;
    widen(row);
    const bool is_first = rows_.empty();
    for (const Cell& cell : row) cell.pack(rows_);
    if (is_first) example_ = rows_;
    ++unread_rows_;
    ++row_count_;
  }

  // SQLite passes the row again, but computes it anew, so it may not be the same.
  void remove_oldest() {
    if (removed_count_ == was_skipped_.size() || was_skipped_[removed_count_++]) return;
    start_ = read(rows_, start_);
    --row_count_;
    has_shrunk_ = true;
    state_.reset();
    if (start_ > rows_.size() / 2) rows_.erase(0, std::exchange(start_, 0));
  }

  void give_answer(sqlite3_context* context) {
    if (std::exchange(has_shrunk_, false) && row_count_ > 0) {
      types_.assign(types_.size(), loader::Type());
      for (std::size_t position = start_; position < rows_.size(); widen(site_->row))
        position = read(rows_, position);
    }
    if (!state_) {
      read(example_, 0);
      state_.emplace(site_->caller_for(types_, site_->row));
      unread_ = start_;
      unread_rows_ = row_count_;
    }
    for (; unread_rows_ > 0; --unread_rows_) {
      unread_ = read(rows_, unread_);
      state_->add(site_->row);
    }
    state_->give_answer(context);
  }

 private:
  void widen(const Row& row) {
    for (std::size_t index = 0; index < row.size(); ++index)
      widen(index, site_->target().type_for(row, index));
  }

  void widen(std::size_t argument, const loader::Type& type) {
    if (type == types_[argument]) return;
    const auto both = site_->target().blaming(argument, [&] {
      const std::optional<loader::Type> common = common_type(types_[argument], type);
      if (!common)
        throw loader::Error("has values of both " + types_[argument].spelling() + " and " +
                            type.spelling());
      return *common;
    });
    if (std::exchange(types_[argument], both) != both) state_.reset();
  }

  // Into the site's row. Returns where the next starts.
  std::size_t read(std::string_view packed, std::size_t position) const {
    std::string_view rest = packed.substr(position);
    site_->row.resize(types_.size());
    for (Cell& cell : site_->row) cell = Cell::unpack(rest);
    return packed.size() - rest.size();
  }

  const std::shared_ptr<AggregateSite> site_;
  Types types_;
  std::string example_;  // A row to take the constants from.
  std::string rows_;
  std::vector<bool> was_skipped_;
  std::size_t removed_count_ = 0;
  std::size_t start_ = 0;
  std::int64_t row_count_ = 0;
  bool has_shrunk_ = false;
  std::optional<State> state_;
  std::size_t unread_ = 0;
  std::int64_t unread_rows_ = 0;
};

struct GroupSlot {
  Group* group;
};

GroupSlot& slot_of(sqlite3_context* context) {
  auto* slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, sizeof(GroupSlot)));
  if (slot == nullptr) throw std::bad_alloc();
  return *slot;
}

// Over no rows SQLite does not even say how many arguments there are.
void answer_for_no_rows(sqlite3_context* context) {
  constexpr std::size_t most_tried = 8;
  Site site(static_cast<Trampoline*>(sqlite3_user_data(context))->current_target());
  std::shared_ptr<Caller> caller;
  for (Row nulls; !caller; nulls.emplace_back()) {
    try {
      caller = site.caller_for(site.target().types_for(nulls), nulls);
    } catch (const loader::Error& error) {
      if (error.status() == loader::status_lost) throw;
      if (nulls.size() < most_tried) continue;
      throw loader::Error(site.target().name() +
                          ": over no rows SQLite passes no arguments, and this function has no "
                          "answer without them");
    }
  }
  State(caller).give_answer(context);
}

}  // namespace

void add_to_group(sqlite3_context* context, int count, sqlite3_value** values) try {
  auto& site = Run::site_of<AggregateSite>(context);
  read_row(count, values, site.row);
  Group*& group = slot_of(context).group;
  if (group == nullptr) group = new Group(site.shared_from_this(), site.row);
  group->add(site.row);
} catch (...) {
  give_failure(context);
}

void remove_from_group(sqlite3_context* context, int, sqlite3_value**) try {
  if (Group* group = slot_of(context).group) group->remove_oldest();
} catch (...) {
  give_failure(context);
}

void answer_for_group(sqlite3_context* context) try {
  Group* group = slot_of(context).group;
  group != nullptr ? group->give_answer(context) : answer_for_no_rows(context);
} catch (...) {
  give_failure(context);
}

void finish_group(sqlite3_context* context) {
  answer_for_group(context);
  if (auto* slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, 0)))
    delete slot->group;
}

}  // namespace udfkit::sqlite
