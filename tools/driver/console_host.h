#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <span>
#include <string>

#include "ir/host.h"
#include "runtime/print.h"
#include "runtime/progress.h"

namespace rosetta::driver {

// One iteration of a training loop.
struct TracePoint {
  const Effect* effect = nullptr;  // tells one loop from another
  std::string loop;                // the axes of the loops around the derivative, as "epoch × batch"
  std::int64_t step = 0;           // from 0, counted through all those loops as if none stopped early
  std::int64_t steps = 0;
  double loss = 0;
};

struct ConsoleOptions {
  int width = 100;  // of printed tables
  int digits = kUsualDigits;
  bool progress = false;  // draw a bar on standard error, which should be a terminal
  std::function<void(const TracePoint&)> on_trace;
};

// The Host of a program that a person runs: it prints tables, saves files and shows progress.
class ConsoleHost : public Host {
 public:
  // The program and the stream must outlive this.
  ConsoleHost(const Program& program, std::ostream& out, ConsoleOptions options = {});

  void perform(const Effect& effect, std::span<const Array> values) override;
  // As a bare expression prints.
  void print(const NamedArray& value);
  // Each bar that was shown leaves its last state on a line of its own.
  void end_bars() { bars_.clear(); }
  [[nodiscard]] bool has_printed() const { return has_printed_; }

 private:
  // The effect's text, with its scalars in it.
  [[nodiscard]] std::string filled(const Effect& effect, std::span<const Array> values) const;
  void write(const std::string& text, bool is_table);
  void trace(const Effect& effect, std::span<const Array> values);
  void end_bars_of_earlier_loops(const Effect& effect);

  const Program& program_;
  std::ostream& out_;
  ConsoleOptions options_;
  std::map<const Effect*, ProgressBar> bars_;  // loops that take turns each keep their own
  std::map<const Effect*, NodeId> outermost_;  // the loop around each effect, or its own node
  bool has_printed_ = false;
  bool last_was_table_ = false;
};

}  // namespace rosetta::driver
