// --watch. It asks after its files' times, which works through links, renames and network mounts alike.

#include <fmt/format.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <thread>
#include <tuple>

#include "ir/check/files.h"
#include "tools/driver/process.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kInterval(100);

// What any save changes. Nothing for a file that is not there.
using Stamp = std::optional<std::tuple<ino_t, off_t, time_t, long>>;
using Stamps = std::map<fs::path, Stamp>;

Stamp stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::tuple(status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// Stamps each source before it is read, so that a save during a long run is not missed.
class StampingFiles : public Files {
 public:
  explicit StampingFiles(const Options& options) : destination_(options.destination) {
    for (const std::string& file : options.files) stamps_.try_emplace(file, stamp_of(file));
  }

  FileId read_source(Sources& sources, const fs::path& path, Span wanted_by) override {
    stamps_.try_emplace(path, stamp_of(path));
    if (std::error_code absent; fs::equivalent(path, destination_, absent))
      throw UsageError(fmt::format("-o {} would overwrite a file that the program uses", destination_));
    return Files::read_source(sources, path, wanted_by);
  }

  [[nodiscard]] const Stamps& stamps() const { return stamps_; }

 private:
  std::string destination_;
  Stamps stamps_;
};

// An editor may save in several steps, so the files must have changed and then come to rest.
void wait_for_save(const Stamps& as_read) {
  Stamps now = as_read;
  Stamps before;
  while (now == as_read || now != before) {
    std::this_thread::sleep_for(kInterval);
    before = now;
    for (auto& [path, stamp] : now) stamp = stamp_of(path);
  }
}

// Gives the sources that the command read, or tried to. A wrong command line is fatal only at first: later,
// the save is to blame.
Stamps write_once(Options options, const std::function<int(const Options&, Sources&)>& command,
                  bool is_first) {
  StampingFiles files(options);
  options.checking.files = &files;
  Sources sources;
  std::optional<std::string> misuse;
  const int status = driver::reporting_faults(sources, [&] {
    try {
      return command(options, sources);
    } catch (const UsageError& error) {
      misuse = error.what();
      return driver::kWrongCommandLine;
    }
  });
  if (misuse && is_first) throw UsageError(*misuse);
  if (misuse) std::cerr << "mc: error: " << *misuse << '\n';
  const std::size_t count = files.stamps().size();
  std::cerr << fmt::format("mc: {} {}; watching {} file{}\n",
                           status == driver::kSuccess ? "wrote" : "did not write", options.destination, count,
                           count == 1 ? "" : "s");
  return files.stamps();
}

}  // namespace

int watch_command(const Options& options, const std::function<int(const Options&, Sources&)>& command) {
  if (options.overlay) throw UsageError("--watch follows a program's own files, so it takes no --overlay");
  for (const std::string& file : options.files) {
    if (file == "-") throw UsageError("--watch needs a file, not standard input");
    static_cast<void>(read_source_text(file));  // a misspelt name would be watched for ever
  }
  for (bool is_first = true;; is_first = false) wait_for_save(write_once(options, command, is_first));
}

}  // namespace rosetta::mc
