#include <algorithm>

#include "adapter/frame_states.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::loader {
namespace {

// The narrowest type that holds all the values that one argument has in a frame.
class ArgumentType {
 public:
  // While the frame is empty, it is the last that it had.
  const Type& type() const { return common_; }

  // Changes nothing, so that a row that is refused leaves no trace.
  void require_common_type(const Type& type) const {
    if (values_ > 0 && type != common_ && !common_type(common_, type))
      fail("has values of both {} and {}", common_.spelling(), type.spelling());
  }

  // These two return whether the common type has changed.
  bool add(const Type& type) {
    last_ = type;
    if (++values_ == 1) return change_to(type);
    if (counts_.empty() && type == common_) return false;
    if (counts_.empty()) counts_.push_back({common_, values_ - 1});
    if (const auto known = std::ranges::find(counts_, type, &Count::type); known != counts_.end()) {
      ++known->values;
      return false;
    }
    counts_.push_back({type, 1});
    return update();
  }

  // The value that was added last must still be there.
  void add_like_last() {
    ++values_;
    if (!counts_.empty()) std::ranges::find(counts_, last_, &Count::type)->values++;
  }

  bool remove(const Type& type) {
    --values_;
    if (counts_.empty()) return false;
    const auto known = std::ranges::find(counts_, type, &Count::type);
    if (--known->values > 0) return false;
    counts_.erase(known);
    return !counts_.empty() && update();
  }

 private:
  struct Count {
    Type type;
    std::int64_t values;
  };

  bool update() {
    Type common = counts_[0].type;
    for (const Count& count : std::span(counts_).subspan(1))
      common = common_type(common, count.type).value();
    return change_to(common);
  }

  bool change_to(const Type& type) { return std::exchange(common_, type) != type; }

  std::int64_t values_ = 0;
  std::vector<Count> counts_;  // Empty while all values have one type.
  Type common_ = untyped();
  Type last_ = untyped();

  static const Type& untyped() {
    static const Type type;
    return type;
  }
};

// The numbers of the rows in a frame that a NULL keeps from the function.
class SkippedRows {
 public:
  void add(std::int64_t number) {
    if (first_ == runs_.size() || runs_.back().end != number) runs_.push_back({number, number});
    ++runs_.back().end;
  }

  // For the frame's oldest row. Returns whether it is one of them.
  bool remove(std::int64_t number) {
    if (first_ == runs_.size() || runs_[first_].begin != number) return false;
    if (++runs_[first_].begin == runs_[first_].end && ++first_ > runs_.size() / 2)
      runs_.erase(runs_.begin(),
                  runs_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
    return true;
  }

 private:
  struct Run {
    std::int64_t begin;
    std::int64_t end;
  };

  std::vector<Run> runs_;
  std::size_t first_ = 0;  // The runs before it have left the frame.
};

}  // namespace

struct RowAggregate::Shared {
  explicit Shared(std::shared_ptr<RowFunction> function)
      : site(std::move(function), FunctionKind::Aggregate) {}

  RowSite site;
  std::vector<Cell> cells;  // Room for one row.
  std::vector<Type> types;  // The same for its types.
  CellReader reader;
};

RowAggregate::RowAggregate(std::shared_ptr<RowFunction> function)
    : shared_(std::make_shared<Shared>(std::move(function))) {}

class RowGroup::Implementation {
 public:
  explicit Implementation(std::shared_ptr<RowAggregate::Shared> shared)
      : shared_(std::move(shared)), function_(shared_->site.function()) {}

  void add(Row row) {
    if (!is_like_last(row)) return add_any(row);
    rows_.push(row);
    ++added_count_;
    for (ArgumentType& argument : types_) argument.add_like_last();
  }

  [[gnu::noinline]] void add_any(Row row) {
    last_kinds_.clear();
    if (added_count_ == 0) types_.resize(row.size());
    if (row.size() != types_.size())
      fail("{}: the engine passed {} arguments, after {} in an earlier row", function_.name(),
           row.size(), types_.size());
    if (function_.skips(row)) {
      if (added_count_ == 0) keep_as_example(row);
      skipped_.add(added_count_++);
      return;
    }
    const std::span<const Type> types = function_.types_for(row);
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (types[index] != types_[index].type())
        for_argument(function_.name(), index,
                     [&] { types_[index].require_common_type(types[index]); });
    }
    if (rows_.size() == 0) keep_as_example(row);
    rows_.push(row);
    if (!std::exchange(has_had_values_, true)) states_.reset();
    ++added_count_;
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (types_[index].add(types[index])) states_.reset();
    }
    if (function_.are_types_by_kind(row) && std::ranges::all_of(row, &Cell::is_plain_number))
      std::ranges::transform(row, std::back_inserter(last_kinds_), RowFunction::kind_number);
  }

  void remove_oldest() {
    if (removed_count_ == added_count_) return;
    if (skipped_.remove(removed_count_++)) return;
    const std::span<Cell> row = cells();
    const RowQueue::Position next = rows_.read(rows_.begin(), row);
    const std::span<const Type> types = function_.types_for(row);
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (types_[index].remove(types[index])) states_.reset();
    }
    rows_.remove_before(next);
  }

  Cell answer() {
    // The groups share their instance, so another group's failure may have ended it.
    if (states_ && states_->caller()->is_retired) states_.reset();
    const std::shared_ptr<RowCaller> caller = states_ ? states_->caller() : find_caller();
    try {
      if (!states_) states_.emplace(caller, rows_.begin());
      return shared_->reader.read(states_->answer(rows_, cells()), 0);
    } catch (...) {
      shared_->site.retire(caller);
      throw;
    }
  }

 private:
  // Whether it has numbers of the same types as the last row, which is still in the frame.
  bool is_like_last(Row row) const {
    if (row.empty() || row.size() != last_kinds_.size() || rows_.size() == 0) return false;
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (!row[index].is_plain_number() ||
          RowFunction::kind_number(row[index]) != last_kinds_[index])
        return false;
    }
    return true;
  }

  std::span<Cell> cells() const {
    shared_->cells.resize(types_.size());
    return shared_->cells;
  }

  void keep_as_example(Row row) {
    example_.clear();
    for (const Cell& cell : row) cell.pack(example_);
    if (states_ && states_->caller()->bind().has_constants()) states_.reset();
  }

  // Null if the function refuses them.
  std::shared_ptr<RowCaller> caller_for_nulls(std::size_t count) const try {
    return shared_->site.caller_for(std::vector<Type>(count), std::vector<Cell>(count));
  } catch (const Error& error) {
    if (error.status() != UDFKIT_BAD_ARGUMENT) throw;
    return nullptr;
  }

  std::shared_ptr<RowCaller> find_caller() const {
    if (added_count_ == 0) return shared_->site.caller_for_no_rows();
    const std::span<Cell> example = cells();
    std::string_view packed = example_;
    for (Cell& cell : example) cell = Cell::unpack(packed);
    if (!has_had_values_) {
      // A constant beside a NULL must keep its type. Any other value of that row does not matter.
      try {
        return shared_->site.caller_for(function_.types_for(example), example);
      } catch (const Error& error) {
        if (error.status() != UDFKIT_BAD_ARGUMENT) throw;
        if (std::shared_ptr<RowCaller> untyped = caller_for_nulls(example.size())) return untyped;
        throw;
      }
    }
    shared_->types.clear();
    for (const ArgumentType& argument : types_) shared_->types.push_back(argument.type());
    return shared_->site.caller_for(shared_->types, example);
  }

  const std::shared_ptr<RowAggregate::Shared> shared_;
  RowFunction& function_;
  std::vector<ArgumentType> types_;
  std::vector<std::size_t> last_kinds_;  // Empty unless the last row had only plain numbers.
  std::string example_;                  // A row to take the constants from.
  RowQueue rows_;                        // Those that are not skipped.
  std::int64_t added_count_ = 0;
  std::int64_t removed_count_ = 0;
  bool has_had_values_ = false;  // Whether any row was not skipped.
  SkippedRows skipped_;
  std::optional<FrameStates> states_;
};

RowGroup::RowGroup(const RowAggregate& aggregate)
    : implementation_(std::make_unique<Implementation>(aggregate.shared_)) {}

RowGroup::~RowGroup() = default;

void RowGroup::add(Row row) { implementation_->add(row); }

void RowGroup::remove_oldest() { implementation_->remove_oldest(); }

Cell RowGroup::answer() { return implementation_->answer(); }

}  // namespace udfkit::loader
