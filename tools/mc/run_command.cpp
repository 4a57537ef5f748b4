#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>
#include <utility>

#include "codegen/threads.h"
#include "runtime/destination.h"
#include "runtime/json.h"
#include "runtime/replace_file.h"
#include "runtime/save.h"
#include "tools/driver/console_host.h"
#include "tools/driver/process.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

// Sends each output to its --out file, if it has one. A tuple's name stands for all its leaves.
class OutputFiles {
 public:
  // Refuses now what could not be written after the run.
  OutputFiles(const Options& options, const Program& program) {
    std::vector<NamedArray> outputs;
    outputs.reserve(program.outputs.size());
    for (const Output& output : program.outputs) outputs.push_back(driver::named(program, output.port));
    for (const auto& [name, path] : options.output_files) add(name, path, outputs);
    for (const auto& [path, chosen] : files_) {
      check_savable(path, select(outputs, chosen));
      check_replaceable(path);
    }
  }

  // Returns the outputs that go to no file.
  [[nodiscard]] std::vector<NamedArray> write(const std::vector<NamedArray>& outputs) const {
    std::set<std::size_t> left;
    for (std::size_t at = 0; at < outputs.size(); ++at) left.insert(at);
    for (const auto& [path, chosen] : files_) {
      save_arrays(path, select(outputs, chosen));
      for (const std::size_t at : chosen) left.erase(at);
    }
    return select(outputs, left);
  }

 private:
  void add(const std::string& name, const std::filesystem::path& path,
           const std::vector<NamedArray>& outputs) {
    const std::filesystem::path& file = spellings_.try_emplace(FileIdentity(path), path).first->second;
    std::vector<std::string> others;
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      if (outputs[at].name == name || outputs[at].name.starts_with(name + '.')) {
        files_[file].insert(at);
      } else {
        others.push_back(outputs[at].name);
      }
    }
    if (others.size() < outputs.size()) return;
    throw UsageError(fmt::format("--out: the program has no output {}; it has {}", name,
                                 others.empty() ? "none" : fmt::to_string(fmt::join(others, ", "))));
  }

  static std::vector<NamedArray> select(const std::vector<NamedArray>& outputs,
                                        const std::set<std::size_t>& chosen) {
    std::vector<NamedArray> selected;
    selected.reserve(chosen.size());
    for (const std::size_t at : chosen) selected.push_back(outputs[at]);
    return selected;
  }

  std::map<FileIdentity, std::filesystem::path> spellings_;  // the first of each file
  std::map<std::filesystem::path, std::set<std::size_t>> files_;
};

// One row per iteration. Loops over the same axes are told apart as "epoch" and "epoch (2)".
class TraceTable {
 public:
  TraceTable(std::ostream& out, Precision precision) : out_(out), precision_(precision) {
    out_ << "loop,step,loss\n";
  }

  void add(const driver::TracePoint& point) {
    const auto [entry, is_new] = labels_.try_emplace(point.effect, point.loop);
    if (is_new && ++namesakes_[point.loop] > 1) entry->second += fmt::format(" ({})", namesakes_[point.loop]);
    const std::string loss = precision_ == Precision::F32 ? fmt::to_string(static_cast<float>(point.loss))
                                                          : fmt::to_string(point.loss);
    out_ << entry->second << ',' << point.step << ',' << loss << '\n';
  }

 private:
  std::ostream& out_;
  Precision precision_;
  std::map<const Effect*, std::string> labels_;
  std::map<std::string, int> namesakes_;
};

driver::ConsoleOptions console_for(int descriptor) {
  return {.width = terminal_width(descriptor, driver::kWidthWithoutTerminal),
          .progress = isatty(STDERR_FILENO) != 0};
}

void run_traced(const Options& options, Program& program, const OutputFiles& files) {
  write_result(options, [&](std::ostream& out) {
    TraceTable table(out, program.precision);
    driver::ConsoleOptions console = console_for(STDERR_FILENO);
    console.on_trace = [&](const driver::TracePoint& point) { table.add(point); };
    if (options.destination.empty() && isatty(STDOUT_FILENO) != 0) console.progress = false;
    driver::ConsoleHost host(program, std::cerr, std::move(console));
    static_cast<void>(files.write(driver::run(program, options.running, host)));
  });
}

}  // namespace

int run_command(const Options& options, Sources& sources) {
  const bool uses_xla = options.running.engine == driver::Engine::Xla;
  Checked checked =
      check_program(sources, read_program(options.files[0], options, sources), options.checking);
  if (const int status = report_checked(checked, sources)) return status;
  Program& program = checked.program;
  const bool prints = std::ranges::count(program.effects, Effect::Kind::Print, &Effect::kind) != 0;
  if (prints && !checked.has_output_statement && !options.json && options.output_files.empty())
    program.outputs.clear();  // the last name assigned would go unread, yet take its memory
  const OutputFiles files(options, program);
  check_sharded_axes(options, program);
  if (!uses_xla) pin_threads_when_running();
  if (options.emit == "trace") {
    run_traced(options, program, files);
    return driver::kSuccess;
  }

  const driver::ConsoleOptions console = console_for(options.json ? STDERR_FILENO : STDOUT_FILENO);
  driver::ConsoleHost host(program, options.json ? std::cerr : std::cout, console);
  driver::RunOptions running = options.running;
  running.xla.traces = console.progress ? stablehlo::Traces::Sampled : stablehlo::Traces::None;
  const std::vector<NamedArray> outputs = files.write(driver::run(program, running, host));
  host.end_bars();
  if (options.json) {
    write_json(std::cout, outputs);
  } else if (checked.has_output_statement || !host.has_printed()) {
    for (const NamedArray& output : outputs) host.print(output);
  }
  return driver::kSuccess;
}

}  // namespace rosetta::mc
