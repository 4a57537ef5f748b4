#include "tools/mc/commands.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <span>

#include "base/render.h"
#include "base/unicode.h"
#include "codegen/fit.h"
#include "codegen/library/library.h"
#include "codegen/library/signature.h"
#include "codegen/listing.h"
#include "ir/printer.h"
#include "runtime/replace_file.h"
#include "tools/driver/process.h"

namespace rosetta::mc {
namespace {

using Mode = CheckOptions::Mode;

void print_listing(std::string_view heading, std::span<const Listing> lines) {
  if (lines.empty()) return;
  int width = 0;
  for (const Listing& line : lines) width = std::max(width, unicode::width(line.name));
  std::cout << heading << '\n';
  for (const Listing& line : lines) {
    const std::string padding(width - unicode::width(line.name), ' ');
    std::cout << "  " << line.name << padding << "  " << line.description << '\n';
  }
}

int library_plans_command(const Options& options, Sources& sources) {
  Checked checked =
      check_pass(read_program(options.files[0], options, sources), options, sources, Mode::Library);
  if (const int status = report_checked(checked, sources)) return status;
  const std::string text = describe_plans(
      std::move(checked.program),
      {.target = find_target(options.running.cpu, options.running.forced), .memory = options.running.memory});
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

std::string stage_of(Program& program, const Options& options) {
  // The graph can be had even where the planner fails.
  if (options.emit == "ir" && !options.running.memory) {
    lower(program);
    return describe(program);
  }
  const Target target = find_target(options.running.cpu, options.running.forced);
  const Fitted fitted = lower_to_fit(program, target, options.running.memory);
  if (options.running.memory) check_footprint(program, fitted, 1);
  if (options.emit == "ir") return describe(program);
  const Stage stage = options.emit == "plan"   ? Stage::Plan
                      : options.emit == "llvm" ? Stage::Llvm
                                               : Stage::Assembly;
  return list(stage, fitted.planned, target);
}

}  // namespace

int check_command(const Options& options, Sources& sources) {
  return for_each_file(options, sources, [&](const std::string& file) {
    const Checked checked =
        check_program(sources, read_program(file, options, sources), in_mode(options, Mode::Describe));
    if (checked.ok()) {
      if (options.files.size() > 1) std::cout << "⍝ " << file << '\n';
      print_listing("ledger", checked.ledger);
      print_listing("names", checked.names);
    }
    return report_checked(checked, sources);
  });
}

int library_command(const Options& options, Sources& sources) {
  Checked checked =
      check_pass(read_program(options.files[0], options, sources), options, sources, Mode::Library);
  if (const int status = report_checked(checked, sources)) return status;
  LibraryOptions library{.target = find_target(options.running.cpu, options.running.forced),
                         .weights_folder = options.weights_folder,
                         .render = render_without_folders(sources),
                         .memory = options.running.memory};
  if (options.running.threads > 0) library.threads = options.running.threads;
  write_library(std::move(checked.program), options.destination, library);
  return driver::kSuccess;
}

int signature_command(const Options& options, Sources& sources) {
  Checked checked =
      check_pass(read_program(options.files[0], options, sources), options, sources, Mode::Library);
  if (const int status = report_checked(checked, sources)) return status;
  const std::string text = describe_library(checked.program, checked.files,
                                            find_target(options.running.cpu, options.running.forced));
  write_result(options, [&](std::ostream& out) { out << text << '\n'; });
  return driver::kSuccess;
}

int stage_command(const Options& options, Sources& sources) {
  if (options.function) return library_plans_command(options, sources);
  Checked checked =
      check_pass(read_program(options.files[0], options, sources), options, sources, Mode::Describe);
  if (const int status = report_checked(checked, sources)) return status;
  const std::string text = stage_of(checked.program, options);
  write_result(options, [&](std::ostream& out) { out << text; });
  return driver::kSuccess;
}

int for_each_file(const Options& options, const Sources& sources,
                  const std::function<int(const std::string&)>& work) {
  int worst = driver::kSuccess;
  for (const std::string& file : options.files) {
    worst = std::max(worst, driver::reporting_faults(sources, [&] { return work(file); }));
  }
  return worst;
}

FileId read_program(const std::string& file, const Options& options, Sources& sources) {
  if (file != "-") return sources.read(file);
  return sources.add(options.stdin_name, read_source_text(stdin, options.stdin_name));
}

CheckOptions in_mode(const Options& options, Mode mode) {
  CheckOptions checking = options.checking;
  checking.mode = mode;
  return checking;
}

int report_checked(const Checked& checked, const Sources& sources) {
  driver::report(checked.diagnostics, sources);
  if (checked.ok()) return driver::kSuccess;
  const bool from_command_line = std::ranges::any_of(checked.diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.name == "unknown-define" || diagnostic.name == "bad-define" ||
           diagnostic.name == "unknown-input";
  });
  return from_command_line ? driver::kWrongCommandLine : driver::kProgramFault;
}

std::function<std::string(const Diagnostic&)> render_without_folders(const Sources& sources) {
  const auto renamed = std::make_shared<Sources>();
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const SourceFile& file = sources[FileId(at)];
    renamed->add(std::filesystem::path(file.name()).filename(), std::string(file.text()));
  }
  return [renamed](const Diagnostic& fault) { return render(fault, *renamed); };
}

void write_result(const Options& options, const std::function<void(std::ostream&)>& write) {
  if (options.destination.empty()) return write(std::cout);
  replace_file(options.destination, write);
}

}  // namespace rosetta::mc
