#include "codegen/library/link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "runtime/replace_file.h"

namespace rosetta {
namespace embedded {
std::string_view empty_library();
std::string_view support_archive();
}  // namespace embedded

namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kDataAlignment = 64;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code no_such_folder;
    const fs::path parent = fs::temp_directory_path(no_such_folder);
    std::string name = parent / "mc-XXXXXX";
    if (no_such_folder || mkdtemp(name.data()) == nullptr) {
      throw Error("file-write", "cannot make a temporary folder to link in; set TMPDIR to a writable one");
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

void write_scratch(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path, std::ios::binary);
  write(file);
  file.close();
  if (!file) throw Error("file-write", fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

// The data go last, where gigabytes of them do not put the rest out of the reach of 32-bit offsets.
std::string linker_script(std::string_view prefix) {
  std::string script = fmt::format(
      "SECTIONS {{ .m_data : ALIGN({}) {{ HIDDEN({} = .); *data.bin(.data) }} }} INSERT AFTER .bss;\n"
      "VERSION {{ {{ global: m_*; local: *; }}; }}\n",
      kDataAlignment, kDataSymbol);
  for (const char* ending : {"", "_call", "_call_seeded", "_error", "_manifest", "_release", "_seed",
                             "_share", "_sizes", "_start", "_start_call", "_weights"})
    script += fmt::format("{0}{2} = {1}{2};\n", prefix, kPlainFunctionSymbol, ending);
  return script;
}

std::string find_linker() {
  // A manylinux wheel carries one.
  const fs::path own = fs::path(llvm::sys::fs::getMainExecutable("", nullptr)).replace_filename("rosetta-ld");
  if (llvm::sys::fs::can_execute(own.string())) return own;
  for (const char* name : {"ld.bfd", "ld.lld-19", "ld.lld"}) {
    if (const auto on_path = llvm::sys::findProgramByName(name)) return fs::absolute(*on_path);
    if (const auto installed = llvm::sys::findProgramByName(name, {"/usr/bin"})) return *installed;
  }
  throw Error(
      "no-linker",
      "a library needs a linker, and neither ld.bfd nor ld.lld is on the PATH; install binutils or lld");
}

// It runs in the scratch folder, whose random name it would otherwise write into the library's symbols.
void run_linker(std::vector<std::string> command, const ScratchFolder& scratch) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t setup;
  posix_spawn_file_actions_init(&setup);
  posix_spawn_file_actions_addchdir_np(&setup, (scratch / ".").c_str());
  posix_spawn_file_actions_addopen(&setup, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&setup, STDOUT_FILENO, STDERR_FILENO);
  pid_t linker = 0;
  int error = posix_spawn(&linker, words.front(), &setup, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&setup);
  int status = 0;
  if (error == 0 && TEMP_FAILURE_RETRY(waitpid(linker, &status, 0)) < 0) error = errno;
  if (error == 0 && status == 0) return;

  std::string failure;
  if (error != 0) {
    failure = fmt::format("{}: {}", command.front(), std::strerror(error));
  } else if (WIFSIGNALED(status)) {
    failure = strsignal(WTERMSIG(status));
  } else {
    std::getline(std::ifstream(scratch / "log"), failure);
  }
  throw Error("file-write", "the library could not be linked: " + failure);
}

}  // namespace

void link_library(const std::vector<std::string>& objects, const Weights* weights, std::string_view prefix,
                  const fs::path& path) {
  const ScratchFolder scratch;
  write_scratch(scratch / "data.bin", [&](std::ostream& file) {
    if (weights != nullptr) weights->write(file);
  });
  write_scratch(scratch / "script", [&](std::ostream& file) { file << linker_script(prefix); });
  write_scratch(scratch / "support.a", [&](std::ostream& file) { file << embedded::support_archive(); });
  std::vector<std::string> command = {find_linker(), "-shared", "-Bsymbolic", "-znow", "-znoexecstack"};
  const auto add = [&](std::initializer_list<std::string> words) { command.insert(command.end(), words); };
  add({"-soname", path.filename(), "-o", "library", "-T", "script"});
  for (std::size_t n = 0; n < objects.size(); ++n) {
    command.push_back(fmt::format("code{}.o", n));
    write_scratch(scratch / command.back(), [&](std::ostream& file) { file << objects[n]; });
  }
  // Only the members that are called are taken, so most libraries carry none of the routines.
  add({"support.a"});
  // An empty library under each of these names makes the loader bring in the real one, whose symbols would
  // take the linker twice as long to read as all the rest.
  add({"-L", "."});
  for (const char* name : {"libgomp.so.1", "libm.so.6", "libc.so.6"}) {
    write_scratch(scratch / name, [&](std::ostream& file) { file << embedded::empty_library(); });
    add({fmt::format("-l:{}", name)});
  }
  add({"-b", "binary", "data.bin"});
  run_linker(command, scratch);
  replace_file(path, [&](std::ostream& file) {
    file << std::ifstream(scratch / "library", std::ios::binary).rdbuf();
  });
}

}  // namespace rosetta
