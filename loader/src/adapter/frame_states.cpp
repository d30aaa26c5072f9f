#include "adapter/frame_states.hpp"

#include <algorithm>
#include <cmath>

namespace udfkit::loader {
namespace {

constexpr std::int64_t rows_in_batch = 2048;

// A frame of up to this many rows is quicker to work out afresh, since that takes fewer calls.
std::int64_t longest_direct_frame(const RowFunction& function) {
  return function.is_fenced() ? 256 : 4;
}

std::int64_t most_pieces_for(std::int64_t row_count, StateLayout layout) {
  constexpr std::size_t largest_small_state = 256;
  constexpr std::int64_t fewest_pieces = 32;
  if (layout.is_plain && layout.size <= largest_small_state) return row_count;
  return std::max(fewest_pieces, static_cast<std::int64_t>(std::cbrt(row_count)) + 1);
}

}  // namespace

FrameStates::StateArray::StateArray(const RowCaller& caller, std::size_t count)
    : instance_(*caller.aggregate) {
  const StateLayout layout = caller.bind().function->state_layout();
  const std::size_t stride =
      (layout.size + layout.alignment - 1) / layout.alignment * layout.alignment;
  memory_.resize(count + (stride * count + layout.alignment) / sizeof(void*) + 1);
  states_ = std::span(memory_).first(count);
  void* start = memory_.data() + count;
  std::size_t room = (memory_.size() - count) * sizeof(void*);
  std::align(layout.alignment, stride * count, start, room);
  for (std::size_t index = 0; index < count; ++index)
    states_[index] = static_cast<std::byte*>(start) + index * stride;
  make_empty();
}

FrameStates::StateArray::~StateArray() {
  if (is_live_) instance_.destroy_states(states_);
}

void FrameStates::StateArray::make_empty() {
  if (is_live_) instance_.destroy_states(states_);
  is_live_ = false;
  instance_.create_states(states_);
  is_live_ = true;
}

FrameStates::FrameStates(std::shared_ptr<RowCaller> caller, Position start)
    : caller_(std::move(caller)), tail_(*caller_, 1), tail_begin_(start), tail_end_(start) {}

ColumnView FrameStates::answer(const RowQueue& rows, std::span<Cell> cells) {
  if (rows.begin().row > tail_begin_.row) restart(rows, cells);
  drop_pieces_before_start(rows, cells);
  extend_tail(rows, cells);
  return caller_->aggregate->terminate(levels_.empty() ? tail_.all() : combine_levels_and_tail());
}

void FrameStates::restart(const RowQueue& rows, std::span<Cell> cells) {
  levels_.clear();
  tail_.make_empty();
  tail_begin_ = tail_end_ = rows.begin();
  if (rows.size() <= longest_direct_frame(caller_->function())) return;
  most_pieces_ = most_pieces_for(rows.size(), caller_->bind().function->state_layout());
  add_level(rows, rows.end(), cells);
  tail_begin_ = tail_end_ = rows.end();
}

void FrameStates::drop_pieces_before_start(const RowQueue& rows, std::span<Cell> cells) {
  while (!levels_.empty()) {
    Level& level = levels_.front();
    if (level.is_used_up()) {
      levels_.pop_front();
      continue;
    }
    if (level.bounds[level.first].row == rows.begin().row) return;
    const Position end_of_piece = level.bounds[++level.first];
    if (end_of_piece.row > rows.begin().row) add_level(rows, end_of_piece, cells);
  }
}

// For the rows from the frame's start up to `end`.
void FrameStates::add_level(const RowQueue& rows, Position end, std::span<Cell> cells) {
  Position next = rows.begin();
  const std::int64_t row_count = end.row - next.row;
  const std::int64_t piece_length = (row_count + most_pieces_ - 1) / most_pieces_;
  const auto piece_count = static_cast<std::size_t>((row_count + piece_length - 1) / piece_length);
  Level& level = levels_.emplace_front(*caller_, piece_count);
  level.bounds.reserve(piece_count + 1);
  while (next.row < end.row) {
    targets_.clear();
    while (next.row < end.row && std::ssize(targets_) < rows_in_batch) {
      if ((next.row - rows.begin().row) % piece_length == 0) level.bounds.push_back(next);
      targets_.push_back(level.states.all()[level.bounds.size() - 1]);
      next = rows.read(next, cells);
      caller_->add(cells);
    }
    caller_->aggregate->iterate(caller_->take_batch(), targets_);
  }
  level.bounds.push_back(end);
  // The ABI does not let one call read a state that it also changes.
  for (std::size_t piece = piece_count - 1; piece > 0; --piece)
    caller_->aggregate->combine(level.states.at(piece), level.states.at(piece - 1));
}

void FrameStates::extend_tail(const RowQueue& rows, std::span<Cell> cells) {
  while (tail_end_.row < rows.end().row) {
    Position next = tail_end_;
    for (const std::int64_t end = std::min(rows.end().row, next.row + rows_in_batch);
         next.row < end;) {
      next = rows.read(next, cells);
      caller_->add(cells);
    }
    tail_end_ = next;
    caller_->aggregate->iterate(caller_->take_batch(), tail_.all());
  }
}

States FrameStates::combine_levels_and_tail() {
  sources_.clear();
  for (const Level& level : levels_) {
    if (!level.is_used_up()) sources_.push_back(level.states.all()[level.first]);
  }
  if (tail_end_.row > tail_begin_.row) sources_.push_back(tail_.all()[0]);
  if (sources_.size() == 1) return sources_;
  if (!total_) total_.emplace(*caller_, 1);
  States sources = sources_;
  if (const StateLayout layout = caller_->bind().function->state_layout(); layout.is_plain) {
    std::memcpy(total_->all()[0], sources[0], layout.size);
    sources = sources.subspan(1);
  } else {
    total_->make_empty();
  }
  targets_.assign(sources.size(), total_->all()[0]);
  caller_->aggregate->combine(sources, targets_);
  return total_->all();
}

}  // namespace udfkit::loader
