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

// A new file beside its target, so that one rename puts it in place. It has no name until it is complete, so
// that even a kill leaves nothing behind, except on file systems without O_TMPFILE, such as NFS.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target),
        name_(target.parent_path() / fmt::format(".saving-{}-{:08x}", getpid(), std::random_device{}())) {
    replaces_ = stat(target.c_str(), &old_) == 0;
    // The old file may be private, so its successor is too until it is complete.
    const mode_t mode = replaces_ ? 0600 : 0666;
    if (access(kOpenFiles, X_OK) == 0) {
      descriptor_ = open(target.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    }
    if (descriptor_ >= 0) return;
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    require(descriptor_ >= 0);
    is_named_ = true;
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    close(descriptor_);
    if (is_named_) unlink(name_.c_str());
  }

  [[nodiscard]] fs::path path() const {
    return is_named_ ? name_ : fs::path(kOpenFiles) / std::to_string(descriptor_);
  }

  void commit() {
    if (replaces_) {
      // Only root may give a file away. A group that cannot be kept must not pass its rights to another.
      const bool same_group = fchown(descriptor_, geteuid() == 0 ? old_.st_uid : geteuid(), old_.st_gid) == 0;
      const mode_t as_others = (old_.st_mode & (S_IRWXU | S_IRWXO)) | (old_.st_mode & S_IRWXO) << 3U;
      // Some file systems have no modes, which is not worth losing the data.
      fchmod(descriptor_, same_group ? old_.st_mode & ACCESSPERMS : as_others);
    }
    require(fsync(descriptor_) == 0);
    if (!is_named_)
      require(linkat(AT_FDCWD, path().c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    is_named_ = true;
    require(std::rename(name_.c_str(), target_.c_str()) == 0);
    is_named_ = false;
  }

 private:
  static constexpr const char* kOpenFiles = "/proc/self/fd";

  fs::path target_;
  fs::path name_;
  struct stat old_{};
  int descriptor_ = -1;
  bool replaces_ = false;
  bool is_named_ = false;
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
