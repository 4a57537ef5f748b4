#include "runtime/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>

#include "base/unicode.h"
#include "runtime/print.h"

namespace rosetta {
namespace {

constexpr std::chrono::milliseconds kFirstDraw{500};
constexpr std::chrono::milliseconds kBetweenDraws{100};
constexpr int kBarWidth = 16;
constexpr int kSparkWidth = 24;
constexpr std::size_t kMostMeans = 2048;
constexpr std::string_view kEraseRest = "\x1b[K";

std::string format_duration(double seconds) {
  const std::int64_t whole = std::llround(std::min(seconds, 1e9));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string bar(double fraction) {
  std::string text;
  for (int i = 1; i <= kBarWidth; ++i) text += i <= fraction * kBarWidth ? "━" : "─";
  return text;
}

std::vector<double> means(std::span<const double> values, std::size_t count) {
  std::vector<double> result;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * values.size() / count;
    const std::span share = values.subspan(begin, (i + 1) * values.size() / count - begin);
    result.push_back(std::accumulate(share.begin(), share.end(), 0.0) / static_cast<double>(share.size()));
  }
  return result;
}

}  // namespace

std::string sparkline(std::span<const double> values, int width) {
  constexpr std::string_view kBlocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::vector<double> points =
      means(values, std::min(values.size(), static_cast<std::size_t>(std::max(width, 0))));
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  for (const double point : points) {
    if (!std::isfinite(point)) continue;
    least = std::min(least, point);
    most = std::max(most, point);
  }
  const double half_range = most / 2 - least / 2;  // halved, so that it cannot overflow
  std::string line;
  for (const double point : points) {
    const double height = half_range > 0 ? (point / 2 - least / 2) / half_range : 0;
    line += std::isfinite(point) ? kBlocks[std::lround(height * (std::size(kBlocks) - 1))] : "×";
  }
  return line;
}

void RunningMeans::add(double value) {
  if (in_last_ == share_ && means_.size() == kMostMeans) {
    means_ = rosetta::means(means_, kMostMeans / 2);
    in_last_ = share_ *= 2;
  }
  if (means_.empty() || in_last_ == share_) {
    means_.push_back(0);
    in_last_ = 0;
  }
  means_.back() += (value - means_.back()) / static_cast<double>(++in_last_);
}

ProgressBar::ProgressBar(std::ostream& terminal, std::string label, std::int64_t steps, int width,
                         Clock::time_point start)
    : terminal_(terminal),
      label_(std::move(label)),
      steps_(steps),
      width_(width),
      start_(start),
      latest_(start),
      next_draw_(start + kFirstDraw) {}

ProgressBar::~ProgressBar() {
  if (next_draw_ == start_ + kFirstDraw) return;
  draw(/*is_over=*/true);
  terminal_ << '\n' << std::flush;
}

void ProgressBar::update(std::int64_t step, double loss, Clock::time_point now) {
  done_ = step + 1;
  loss_ = loss;
  latest_ = now;
  history_.add(loss);

  if (now < next_draw_) return;
  next_draw_ = now + kBetweenDraws;
  draw(/*is_over=*/done_ == steps_);
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) terminal_ << '\r' << kEraseRest << std::flush;
}

void ProgressBar::draw(bool is_over) {
  const double elapsed = std::chrono::duration<double>(latest_ - start_).count();
  const double fraction = static_cast<double>(done_) / static_cast<double>(steps_);
  const std::string total = std::to_string(steps_);
  const std::string count = fmt::format("{} {:>{}}/{}", label_, done_, total.size(), total);
  const std::string loss = fmt::format("  loss {:<9}", format_real(loss_));
  const std::string time = is_over ? fmt::format("  in {}", format_duration(elapsed))
                                   : fmt::format("  {} left", format_duration(elapsed / fraction - elapsed));

  // A line that wraps cannot be redrawn in place, so the pictures give way first, and then the words.
  int room = width_ - 1 - unicode::width(count + loss + time);
  std::string line = count;
  if (room > kBarWidth + kSparkWidth / 2) {
    line += ' ' + bar(fraction);
    room -= kBarWidth + 1;
  }
  line += loss + (room > 1 ? ' ' + sparkline(history_.means(), std::min(room - 1, kSparkWidth)) : "") + time;
  std::u32string characters = unicode::decode(line);
  while (!characters.empty() && unicode::width(unicode::encode(characters)) >= width_) characters.pop_back();

  terminal_ << '\r' << unicode::encode(characters) << kEraseRest << std::flush;
  shown_ = true;
}

int terminal_width(int descriptor, int otherwise) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : otherwise;
}

}  // namespace rosetta
