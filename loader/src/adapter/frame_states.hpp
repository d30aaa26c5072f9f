// The aggregate states of a frame whose two ends move forward.
//
// A state cannot give a row back. So the newer rows go into one state, the tail, and each older row
// has a state for the rows from itself up to the tail. An answer combines two states. When the
// frame's start passes into the tail, the frame's rows all become older ones.
//
// That would take quadratic memory for a state that grows, as a list does. Such a function's older
// rows are cut into pieces with one state each, and only the first piece is cut further. There are
// at most three such levels.
#pragma once

#include "adapter/row_queue.hpp"
#include "adapter/row_site.hpp"

namespace udfkit::loader {

class FrameStates {
 public:
  FrameStates(std::shared_ptr<RowCaller> caller, RowQueue::Position start);

  const std::shared_ptr<RowCaller>& caller() const { return caller_; }

  // Catches up with the rows. `cells` is room for one of them. Valid until the caller's next call.
  ColumnView answer(const RowQueue& rows, std::span<Cell> cells);

 private:
  using Position = RowQueue::Position;

  // Empty states, which it owns.
  class StateArray {
   public:
    StateArray(const RowCaller& caller, std::size_t count);
    StateArray(const StateArray&) = delete;
    ~StateArray();

    States all() const { return states_; }
    States at(std::size_t index) const { return all().subspan(index, 1); }
    void make_empty();

   private:
    AggregateInstance& instance_;
    std::vector<void*> memory_;  // The addresses, and then the states.
    std::span<void*> states_;
    bool is_live_ = false;
  };

  // Pieces of equal length. The state of each holds the rows from its start to the level's end.
  struct Level {
    Level(const RowCaller& caller, std::size_t count) : states(caller, count) {}
    bool is_used_up() const { return first == states.all().size(); }

    StateArray states;
    std::vector<Position> bounds;  // The start of each piece, and then the level's end.
    std::size_t first = 0;         // The pieces before it have left the frame.
  };

  void restart(const RowQueue& rows, std::span<Cell> cells);
  void drop_pieces_before_start(const RowQueue& rows, std::span<Cell> cells);
  void add_level(const RowQueue& rows, Position end, std::span<Cell> cells);
  void extend_tail(const RowQueue& rows, std::span<Cell> cells);
  States combine_levels_and_tail();

  const std::shared_ptr<RowCaller> caller_;
  std::list<Level> levels_;  // The finest, which has the oldest rows, comes first.
  std::int64_t most_pieces_ = 0;
  StateArray tail_;
  Position tail_begin_;
  Position tail_end_;
  std::optional<StateArray> total_;
  std::vector<void*> sources_;
  std::vector<void*> targets_;
};

}  // namespace udfkit::loader
