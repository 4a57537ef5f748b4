#include "codegen/fit.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "ir/lower.h"
#include "runtime/memory.h"
#include "support/arena.h"

namespace rosetta {
namespace {

// Of what the process may have. Once there must be checkpoints, they leave room for the compiler, the code
// and the system too.
constexpr double kComfortableShare = 0.75;

constexpr double kCompilingBytes = 128 << 20;  // of addresses, that generating the code may yet take

// A limit on addresses also counts the code and the stacks, so only the system can say what is left.
bool can_map(double bytes) {
  Arena probe = Arena::map(static_cast<std::size_t>(bytes + kCompilingBytes));
  if (probe.memory == nullptr) return false;
  probe.unmap();
  return true;
}

class Search {
 public:
  Search(const Program& checked, const Target& target, std::optional<std::int64_t> memory,
         const PlanOptions& options)
      : checked_(checked),
        target_(target),
        memory_(memory),
        options_(options),
        allowed_(bytes_allowed(memory)),
        goal_(std::min(allowed_, kComfortableShare * static_cast<double>(memory_limit()))) {}

  struct Trial {
    Checkpoints checkpoints;
    Program program;
    PreparedArrays prepared;
    Fitted fitted;
    double bytes = 0;
    bool fits = false;

    [[nodiscard]] bool is_within(double goal) const { return fits && bytes <= goal; }
  };

  Trial run() {
    Trial best = attempt({});
    if (best.fits || bytes_needed(best.program, {}, 0) > allowed_) return best;
    while (!best.is_within(goal_)) {
      const Checkpoints next = raised(best);
      if (next == best.checkpoints) break;
      try {
        if (Trial trial = attempt(next); rank(trial) < rank(best)) best = std::move(trial);
      } catch (const Error&) {
        continue;  // the further loops have taken it past some other limit
      }
    }
    return best;
  }

 private:
  [[nodiscard]] Trial attempt(Checkpoints checkpoints) const {
    Trial trial{std::move(checkpoints), checked_};
    PlanOptions options = options_;
    if (options.prepared != nullptr) options.prepared = &(trial.prepared = *options.prepared);
    std::vector<Tape> tapes = lower(trial.program, Backend::Native, trial.checkpoints);
    trial.fitted = {make_plan(trial.program, target_, options), memory_, std::move(tapes),
                    !trial.checkpoints.empty()};
    trial.bytes = bytes_needed(trial.program, trial.fitted.planned, 1);
    trial.fits = trial.bytes <= allowed_ && can_map(trial.bytes - static_cast<double>(bytes_in_arrays()));
    return trial;
  }

  // With a level that is yet to be tried for the largest tape that has one, and for any nearly as large.
  Checkpoints raised(const Trial& trial) {
    Checkpoints checkpoints = trial.checkpoints;
    const AxisTable& axes = checked_.graph.axes;
    double largest = 0;
    for (const Tape& tape : trial.fitted.tapes) {
      if (tape.axis.index() >= axes.count() || tried_[tape.axis] == highest_level(axes, tape.axis)) continue;
      largest = std::max(largest, tape.bytes);
      if (2 * tape.bytes > largest) checkpoints[tape.axis] = ++tried_[tape.axis];
    }
    return checkpoints;
  }

  // A smaller tape is progress even while the program needs the most memory at some other time.
  [[nodiscard]] std::tuple<bool, bool, double> rank(const Trial& trial) const {
    double bytes = trial.bytes;
    for (const Tape& tape : trial.fitted.tapes) bytes += tape.bytes;
    return {!trial.fits, !trial.is_within(goal_), bytes};
  }

  const Program& checked_;
  const Target& target_;
  std::optional<std::int64_t> memory_;
  const PlanOptions& options_;
  double allowed_;
  double goal_;
  Checkpoints tried_;
};

}  // namespace

Fitted lower_to_fit(Program& program, const Target& target, std::optional<std::int64_t> memory,
                    const PlanOptions& options) {
  if (!may_have_tapes(program)) {
    lower(program);
    return {make_plan(program, target, options), memory};
  }
  Search::Trial best = Search(program, target, memory, options).run();
  program = std::move(best.program);
  if (options.prepared != nullptr) *options.prepared = std::move(best.prepared);
  return std::move(best.fitted);
}

}  // namespace rosetta
