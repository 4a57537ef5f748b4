// Any file with the name data.EXTENSION is loaded whole, or refused with an Error.
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "runtime/load.h"

namespace rosetta {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "rosetta-fuzz-XXXXXX";
    ensure(mkdtemp(pattern.data()) != nullptr, "there is a folder for temporary files");
    path = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path;
};

// The ways that a program might ask. The keys and headings are ones that the seeds have.
std::vector<LoadRequest> requests(const std::filesystem::path& path) {
  const std::vector<DeclaredAxis> axes = {{"row"}, {"col"}, {"layer"}};
  std::vector<LoadRequest> all;
  for (std::size_t rank = 0; rank <= axes.size(); ++rank) {
    all.push_back({.path = path,
                   .variable = "W",
                   .axes = {axes.begin(), axes.begin() + static_cast<std::ptrdiff_t>(rank)},
                   .real = rank % 2 == 0 ? DType::F64 : DType::F32});
  }
  const std::string_view format = EXTENSION;
  if (format == "npz" || format == "safetensors" || format == "json") {
    all.push_back({.path = path, .selectors = {"h.{layer}.ln_1.weight"}, .axes = {axes[2], axes[1]}});
    for (const char* key : {"weight", "f16", "bf16", "bool"})
      all.push_back({.path = path, .selectors = {key}, .axes = {axes[0]}});
  } else if (format == "gguf") {
    all.push_back({.path = path, .selectors = {"h.{layer}"}, .axes = {axes[2], axes[0], axes[1]}});
    all.push_back({.path = path, .selectors = {"h.{layer}"}, .axes = {axes[0], axes[2], axes[1]}});
    all.push_back({.path = path, .selectors = {"h.{layer}"}, .axes = axes});
  } else if (format == "csv") {
    all.push_back({.path = path, .selectors = {"height", "weight"}, .axes = {axes[0], axes[1]}});
    all.push_back({.path = path, .selectors = {std::size_t{1}, std::size_t{0}}, .axes = {axes[0], axes[1]}});
    all.push_back({.path = path, .selectors = {"height", std::size_t{0}}, .axes = {axes[0], axes[1]}});
    all.push_back({.path = path,
                   .selectors = {"species"},
                   .axes = {axes[0]},
                   .label_axis = DeclaredAxis{"species", 2, {"cat", "dog"}}});
  }
  if (format == "csv") return all;
  for (LoadRequest request : std::vector(all)) {
    request.keeps_narrow = true;
    all.push_back(request);
  }
  return all;
}

void check_loaded(const Array& array, const LoadRequest& request) {
  ensure(array.shape().size() == request.axes.size() && array.count() > 0, "an array is as it was declared");
  volatile const double last = array.real_at(array.count() - 1);
  static_cast<void>(last);
}

}  // namespace
}  // namespace rosetta

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rosetta;
  static const ScratchFolder folder;
  static const std::filesystem::path path = folder.path / ("data." EXTENSION);
  static const std::vector<LoadRequest> asked = requests(path);
  std::filesystem::remove(path);  // truncating a file makes some file systems wait for the disk
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));

  Loader loader;
  for (const LoadRequest& request : asked) {
    try {
      check_loaded(loader.load(request).array, request);
    } catch (const Error& error) {
      ensure(std::string_view(error.what()).starts_with(path.string()), "an error names its file");
    }
  }
  return 0;
}
