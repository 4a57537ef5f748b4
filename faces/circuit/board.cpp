#include "faces/circuit/board.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "faces/drawing/layout.h"

namespace rosetta::circuit {
namespace {

using flow::GroupId;
using flow::ValueId;
using Part = Board::Part;

class Scheduler {
 public:
  explicit Scheduler(Board& board) : board_(board), flow_(*board.flow), parts_(board.parts) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      for (const ValueId input : parts_[i].gate.inputs) readers_[input].push_back(i);
      for (const ValueId output : parts_[i].gate.outputs) makers_[output] = i;
      is_fused_ |= parts_[i].gate.kernel > 0;
    }
  }

  void schedule() {
    board_.columns = place_early({}, 0) + 1;
    delay_side_chains();
  }

 private:
  int ready(const Gate& gate) {
    int column = 0;
    for (const ValueId input : gate.inputs) column = std::max(column, ready_[input]);
    return column;
  }

  // Gives the group's last column.
  int place_early(GroupId group, int first) {
    int last = first - 1;
    std::set<GroupId> placed;
    for (Part& part : parts_) {
      if (part.gate.group == group && part.gate.role != Gate::Role::End) {
        part.column = std::max(first, ready(part.gate));
        if (is_fused_ && part.gate.role == Gate::Role::Operation) keep_to_kernel(part);
        for (const ValueId output : part.gate.outputs) ready_[output] = part.column + 1;
        last = std::max(last, part.column);
      } else if (part.gate.group != group && (part.gate.role != Gate::Role::Source || part.gate.is_in_turn) &&
                 flow_.within(part.gate.group, group)) {
        const GroupId inner = child_towards(group, part.gate.group);
        if (placed.insert(inner).second) last = std::max(last, place_box(inner, first));
      }
    }
    const int end = last + 1;
    for (Part& part : parts_) {
      if (part.gate.group == group && part.gate.role == Gate::Role::End) last = part.column = end;
    }
    return last;
  }

  // A column belongs to one kernel.
  void keep_to_kernel(Part& part) {
    if (std::exchange(kernel_, part.gate.kernel) != part.gate.kernel) kernel_start_ = first_unused_;
    part.column = std::max(part.column, kernel_start_);
    first_unused_ = std::max(first_unused_, part.column + 1);
  }

  // A box opens once all that it reads is there, and nothing outside reads from it until it has closed.
  int place_box(GroupId group, int first) {
    first = std::max(first, first_unused_);
    for (const Part& part : parts_) {
      if (flow_.within(part.gate.group, group)) first = std::max(first, ready(part.gate));
    }
    const int last = place_early(group, first);
    board_.groups[group.index()] = {first, last};
    for (const Part& part : parts_) {
      if (!flow_.within(part.gate.group, group)) continue;
      for (const ValueId output : part.gate.outputs) ready_[output] = last + 1;
    }
    return last;
  }

  GroupId child_towards(GroupId outer, GroupId inner) const {
    while (flow_[inner].parent != outer) inner = flow_[inner].parent;
    return inner;
  }

  // What shares no array with the rest, such as the making of a mask, waits until it is needed.
  void delay_side_chains() {
    std::vector<bool> apart;
    for (const Part& part : parts_) {
      apart.push_back(std::ranges::all_of(part.gate.inputs, [&](ValueId input) {
        return apart[makers_.at(input)] && readers_[input].size() == 1;
      }));
    }
    for (std::size_t i = parts_.size(); i-- > 0;) {
      const Gate& gate = parts_[i].gate;
      const bool may_move = gate.role == Gate::Role::Operation ? !is_fused_ : gate.role != Gate::Role::End;
      if (apart[i] && !gate.enters_early && may_move) parts_[i].column = latest(parts_[i]);
    }
  }

  int latest(const Part& part) {
    const GroupId group = part.gate.group;
    int column = group.valid() ? board_.groups[group.index()].last : board_.columns;
    bool is_read = false;
    for (const ValueId output : part.gate.outputs) {
      for (const std::size_t index : readers_[output]) {
        const Part& reader = parts_[index];
        const GroupId shared = flow_.common_group(group, reader.gate.group);
        const int needed = reader.gate.group == shared
                               ? reader.column
                               : board_.groups[child_towards(shared, reader.gate.group).index()].first;
        column = std::min(column, needed - 1);
        is_read |= reader.gate.role != Gate::Role::End;
      }
    }
    return is_read ? std::max(column, part.column) : part.column;
  }

  Board& board_;
  const flow::Flow& flow_;
  std::vector<Part>& parts_;
  std::map<ValueId, std::size_t> makers_;
  std::map<ValueId, std::vector<std::size_t>> readers_;
  std::map<ValueId, int> ready_;  // the first column that may read it
  bool is_fused_ = false;
  int kernel_ = 0;  // of the last gate that was placed
  int kernel_start_ = 0;
  int first_unused_ = 0;
};

// Wires enter and leave a box only by its sides.
GroupId lane(const Board& board, GroupId from, GroupId to, int column) {
  from = board.open_at(column, from);
  to = board.open_at(column, to);
  return board.flow->within(from, to) ? from : to;
}

// Readers share a stack for as long as they can, so an array is copied just before the copy is used.
void route(Board& board) {
  std::map<ValueId, Board::Port> made;
  std::map<std::pair<Board::Port, GroupId>, Board::Port> onward;
  const std::size_t gates = board.parts.size();
  const std::vector<int> kernels = board.kernels();
  for (std::size_t i = 0; i < gates; ++i) {
    const Part reader = board.parts[i];
    for (const ValueId input : reader.gate.inputs) {
      Board::Port port = made.at(input);
      const GroupId home = board.parts[port.part].gate.group;
      for (int column = board.parts[port.part].column + 1; column < reader.column; ++column) {
        const GroupId group = lane(board, home, reader.gate.group, column);
        const auto [next, is_new] = onward.try_emplace({port, group}, Board::Port{board.parts.size(), 0});
        if (is_new) {
          Gate through = {.role = Gate::Role::Through, .inputs = {input}, .outputs = {input}, .group = group};
          if (kernels[column] == reader.gate.kernel) through.tiled = reader.gate.tiled;
          board.parts.push_back({through, column, {port}});
        }
        port = next->second;
      }
      board.parts[i].feeds.push_back(port);
    }
    for (std::size_t stack = 0; stack < reader.gate.outputs.size(); ++stack) {
      made[reader.gate.outputs[stack]] = {i, stack};
    }
  }
}

// Gates are linked by their wires, and by the boxes that they share.
std::vector<drawing::Component> find_components(const Gates& all) {
  std::vector<std::pair<std::size_t, std::size_t>> links;
  std::map<ValueId, std::size_t> makers;
  std::map<GroupId, std::size_t> members;
  for (std::size_t i = 0; i < all.gates.size(); ++i) {
    for (const ValueId input : all.gates[i].inputs) links.emplace_back(i, makers.at(input));
    for (const ValueId output : all.gates[i].outputs) makers[output] = i;
    for (GroupId group = all.gates[i].group; group.valid(); group = all.flow[group].parent) {
      links.emplace_back(i, members.try_emplace(group, i).first->second);
    }
  }
  return drawing::connected_components(all.gates.size(), links);
}

}  // namespace

std::vector<int> Board::kernels() const {
  std::vector<int> all(columns);
  for (const Part& part : parts) all[part.column] = std::max(all[part.column], part.gate.kernel);
  return all;
}

std::vector<Board> make_boards(const Gates& gates) {
  std::vector<drawing::Component> components = find_components(gates);
  // Sources all come first, so only the other gates give the program's order.
  const auto is_source = [&](std::size_t gate) { return gates.gates[gate].role == Gate::Role::Source; };
  std::ranges::sort(components, {},
                    [&](const auto& members) { return *std::ranges::find_if_not(members, is_source); });
  std::vector<Board> boards(components.size(), {.flow = &gates.flow});
  for (std::size_t i = 0; i < boards.size(); ++i) {
    Board& board = boards[i];
    board.groups.resize(gates.flow.groups.size());
    for (const std::size_t gate : components[i]) board.parts.push_back({gates.gates[gate]});
    Scheduler(board).schedule();
    route(board);
  }
  return boards;
}

}  // namespace rosetta::circuit
