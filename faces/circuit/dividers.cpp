#include "faces/circuit/dividers.h"

#include <algorithm>
#include <map>
#include <utility>

namespace rosetta::circuit {
namespace {

using Port = Board::Port;

constexpr double kClearance = 5;
constexpr double kDrop = 11;  // below the last wire of a gate's upper output

struct Room {
  double top = 0;
  double bottom = 0;
};

class Finder {
 public:
  Finder(const Board& board, const Placement& placement) : board_(board), placement_(placement) {}

  std::vector<Divider> find() {
    for (int column = 0; column < board_.columns; ++column) {
      const std::vector<std::size_t>& parts = placement_.columns[column];
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i > 0) between_parts(column, parts[i - 1], parts[i]);
        between_outputs(column, parts[i]);
      }
    }
    for (std::size_t i = 0; i < dividers_.size(); ++i) level_from(i);
    return std::move(dividers_);
  }

 private:
  void between_parts(int column, std::size_t upper, std::size_t lower) {
    const Board::Part& above = board_.parts[upper];
    const Board::Part& below = board_.parts[lower];
    if (above.gate.group != below.gate.group) return;  // a box parts them already
    const Divider divider = {.column = column,
                             .from_left = !above.feeds.empty() && !below.feeds.empty(),
                             .to_right = !above.gate.outputs.empty() && !below.gate.outputs.empty()};
    if (divider.from_left) {
      const auto before = leaving_.find({above.feeds.back(), below.feeds.front()});
      if (before != leaving_.end()) dividers_[before->second].next = dividers_.size();
    }
    if (divider.to_right) leaving_[{{upper, above.gate.outputs.size() - 1}, {lower, 0}}] = dividers_.size();
    dividers_.push_back(divider);
    rooms_.push_back({placement_.tops[upper] + placement_.cells[upper].height() + kClearance,
                      placement_.tops[lower] - kClearance});
  }

  void between_outputs(int column, std::size_t part) {
    const std::vector<Cell::Port>& outs = placement_.cells[part].outs();
    for (std::size_t i = 0; i + 1 < outs.size(); ++i) {
      const double y = placement_.out_y({part, i}) + outs[i].stack.height() + kDrop;
      leaving_[{{part, i}, {part, i + 1}}] = dividers_.size();
      dividers_.push_back({.column = column, .to_right = true});
      rooms_.push_back({y, y});
    }
  }

  // Narrows the room of this stretch and of those after it to one height that they all have.
  void level_from(std::size_t first) {
    Room shared = rooms_[first];
    std::vector<std::size_t> run = {first};
    for (auto next = dividers_[first].next; next; next = dividers_[*next].next) {
      const Room both = {std::max(shared.top, rooms_[*next].top),
                         std::min(shared.bottom, rooms_[*next].bottom)};
      if (both.top > both.bottom) break;
      shared = both;
      run.push_back(*next);
    }
    dividers_[first].y = (shared.top + shared.bottom) / 2;
    for (const std::size_t stretch : run) rooms_[stretch] = {dividers_[first].y, dividers_[first].y};
  }

  const Board& board_;
  const Placement& placement_;
  std::vector<Divider> dividers_;
  std::vector<Room> rooms_;
  std::map<std::pair<Port, Port>, std::size_t> leaving_;  // by the outputs above and below it
};

}  // namespace

std::vector<Divider> find_dividers(const Board& board, const Placement& placement) {
  return Finder(board, placement).find();
}

}  // namespace rosetta::circuit
