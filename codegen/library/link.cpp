#include "codegen/library/link.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <llvm/Support/Program.h>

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

  [[nodiscard]] std::string operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

void write_scratch(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path, std::ios::binary);
  write(file);
  file.close();
  if (!file) throw Error("file-write", fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

std::int64_t data_bytes(const Input& input) { return input.data->count() * byte_width(input.dtype); }

void write_data(const Program& program, std::ostream& file) {
  for (const auto& [index, offset] : data_offsets(program)) {
    const Input& input = program.inputs[index];
    file.seekp(offset);
    file.write(reinterpret_cast<const char*>(input.data->converted(input.dtype).bytes()), data_bytes(input));
  }
}

// The data go last, where gigabytes of them do not put the rest out of the reach of 32-bit offsets.
std::string linker_script() {
  return fmt::format(
      "SECTIONS {{ .m_data : ALIGN({}) {{ HIDDEN({} = .); *data.bin(.data) }} }} INSERT AFTER .bss;\n"
      "VERSION {{ {{ global: m_*; local: *; }}; }}\n",
      kDataAlignment, kDataSymbol);
}

// The file that the dynamic loader uses, which is there even without a development package.
std::string system_library(const char* name) {
  link_map* loaded = nullptr;
  void* handle = dlopen(name, RTLD_LAZY);
  ensure(handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0, "the system's libraries load");
  return loaded->l_name;
}

std::string find_linker() {
  for (const char* name : {"ld.bfd", "ld.lld-19", "ld.lld"}) {
    if (const auto on_path = llvm::sys::findProgramByName(name)) return *on_path;
    if (const auto installed = llvm::sys::findProgramByName(name, {"/usr/bin"})) return *installed;
  }
  throw Error(
      "no-linker",
      "a library needs a linker, and neither ld.bfd nor ld.lld is on the PATH; install binutils or lld");
}

void run_linker(const std::vector<std::string>& command, const std::string& log) {
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(command.front(), words, std::nullopt, {std::nullopt, log, log},
                                               /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure);
  if (status == 0) return;
  std::ifstream complaints(log);
  if (failure.empty()) std::getline(complaints, failure);
  throw Error("file-write", "the library could not be linked: " + failure);
}

}  // namespace

std::map<std::size_t, std::int64_t> data_offsets(const Program& program) {
  std::map<std::size_t, std::int64_t> offsets;
  std::int64_t end = 0;
  for (std::size_t index = 0; index < program.inputs.size(); ++index) {
    if (!program.inputs[index].data) continue;
    offsets[index] = end;
    end += (data_bytes(program.inputs[index]) + kDataAlignment - 1) & -kDataAlignment;
  }
  return offsets;
}

void link_library(std::string_view object, const Program& program, const fs::path& path) {
  const ScratchFolder scratch;
  write_scratch(scratch / "code.o", [&](std::ostream& file) { file << object; });
  write_scratch(scratch / "data.bin", [&](std::ostream& file) { write_data(program, file); });
  write_scratch(scratch / "script", [&](std::ostream& file) { file << linker_script(); });
  std::vector<std::string> command = {find_linker(), "-shared", "-Bsymbolic",
                                      "-zdefs",      "-znow",   "-znoexecstack"};
  const auto add = [&](std::initializer_list<std::string> words) { command.insert(command.end(), words); };
  add({"-soname", path.filename(), "-o", scratch / "library", "-T", scratch / "script", scratch / "code.o"});
  add({"--as-needed", system_library("libgomp.so.1"), system_library("libm.so.6"),
       system_library("libc.so.6")});
  add({"-b", "binary", scratch / "data.bin"});
  run_linker(command, scratch / "log");
  replace_file(path, [&](std::ostream& file) {
    file << std::ifstream(scratch / "library", std::ios::binary).rdbuf();
  });
}

}  // namespace rosetta
