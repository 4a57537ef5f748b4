#include "runtime/replace_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <optional>
#include <random>
#include <system_error>

#include "base/error.h"

namespace rosetta {
namespace {

namespace fs = std::filesystem;

// For system calls, which leave the cause in errno.
void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

Error unwritable(const fs::path& path, const std::system_error& error) {
  return Error("file-write", fmt::format("cannot write {}: {}", path.string(), error.code().message()));
}

// The regular file, present or not, that `path` leads to. None if it leads to a device, to a pipe, or through
// /proc to a file that is already open, as /dev/stdout does.
std::optional<fs::path> replaceable_target(const fs::path& path) {
  const fs::file_status status = fs::status(path);  // throws if the links form a loop
  if (fs::is_directory(status)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
  if (fs::exists(status)) require(access(path.c_str(), W_OK) == 0);
  if (fs::is_other(status)) return std::nullopt;
  for (fs::path target = fs::absolute(path);;) {
    const fs::path folder = fs::canonical(target.parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    if (!fs::is_symlink(target)) return folder / target.filename();
    target = folder / fs::read_symlink(target);
  }
}

void write_stream(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, std::ios::binary | std::ios::app);
  require(out.is_open());
  write(out);
  require(out.good());
  out.close();
  require(out.good());
}

// A new file beside its target, so that one rename puts it in place. It is removed unless that happens.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / fmt::format(".saving-{}-{:08x}", getpid(), std::random_device{}())) {
    replaces_ = stat(target.c_str(), &old_) == 0;
    // The old file may be private, so its successor is too until it is complete.
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces_ ? 0600 : 0666);
    require(descriptor_ >= 0);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    close(descriptor_);
    if (!committed_) unlink(path_.c_str());
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  void commit() {
    if (replaces_) {
      // Only root may give a file away, and some file systems have no modes: neither is worth losing the
      // data.
      [[maybe_unused]] const int owned =
          fchown(descriptor_, geteuid() == 0 ? old_.st_uid : geteuid(), old_.st_gid);
      fchmod(descriptor_, old_.st_mode & ACCESSPERMS);
    }
    require(fsync(descriptor_) == 0);
    require(std::rename(path_.c_str(), target_.c_str()) == 0);
    committed_ = true;
  }

 private:
  fs::path target_;
  fs::path path_;
  struct stat old_{};
  int descriptor_ = -1;
  bool replaces_ = false;
  bool committed_ = false;
};

}  // namespace

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) try {
  const std::optional<fs::path> target = replaceable_target(path);
  if (!target) return write_stream(path, write);
  Draft draft(*target);
  write_stream(draft.path(), write);
  draft.commit();
} catch (const std::system_error& error) {
  throw unwritable(path, error);
}

void replace_file(const fs::path& path, std::string_view contents) {
  replace_file(path, [contents](std::ostream& out) { out << contents; });
}

void check_replaceable(const fs::path& path) try {
  if (const std::optional<fs::path> target = replaceable_target(path)) {
    require(access(target->parent_path().c_str(), W_OK | X_OK) == 0);
  }
} catch (const std::system_error& error) {
  throw unwritable(path, error);
}

}  // namespace rosetta
