#pragma once

#include <chrono>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace rosetta {

// The values as at most `width` block characters, `▁` to `█`; each stands for the mean of its share.
[[nodiscard]] std::string sparkline(std::span<const double> values, int width);

// The means of a series over equal shares of it, in bounded memory. Its length need not be known beforehand.
class RunningMeans {
 public:
  void add(double value);
  [[nodiscard]] std::span<const double> means() const { return means_; }

 private:
  std::vector<double> means_;
  std::int64_t share_ = 1;  // how many values each mean stands for
  std::int64_t in_last_ = 0;
};

// One line that follows a training loop: the step, the loss, a sparkline and the time left. It redraws itself
// in place, so give it a terminal. A run that ends within half a second shows nothing.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  // `label` names the loop; `steps` counts the iterations of all the loops around the derivative, if none
  // stops early.
  ProgressBar(std::ostream& terminal, std::string label, std::int64_t steps, int width = 80,
              Clock::time_point start = Clock::now());
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  // Leaves the last state on a line of its own, if the bar was ever shown.
  ~ProgressBar();

  // Records that `step`, counted from 0, is done. Cheap enough for every step, and takes bounded memory.
  void update(std::int64_t step, double loss, Clock::time_point now = Clock::now());
  // Takes the line off the screen, so that something else can be printed. A later update brings it back.
  void clear();

 private:
  void draw(bool is_over);

  std::ostream& terminal_;
  std::string label_;
  std::int64_t steps_;
  int width_;
  Clock::time_point start_;
  Clock::time_point latest_;
  Clock::time_point next_draw_;
  std::int64_t done_ = 0;
  double loss_ = 0;
  RunningMeans history_;
  bool shown_ = false;
};

// The columns of the terminal on this file descriptor, or `otherwise` if it is no terminal.
[[nodiscard]] int terminal_width(int descriptor, int otherwise);

}  // namespace rosetta
