#include "codegen/library/weights.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include "runtime/replace_file.h"

namespace rosetta {
namespace {

constexpr std::int64_t kAlignment = 64;

}  // namespace

Weights::Weights(const Program& program) {
  std::map<std::pair<const std::byte*, std::int64_t>, std::int64_t> placed;  // a tensor may be loaded twice
  for (std::size_t index = 0; index < program.inputs.size(); ++index) {
    const Input& input = program.inputs[index];
    if (!input.data) continue;
    const Array array = input.data->converted(input.dtype);
    const std::int64_t end = (bytes_ + kAlignment - 1) & -kAlignment;
    const auto [place, is_new] = placed.try_emplace({array.bytes(), array.byte_count()}, end);
    offsets_[index] = place->second;
    if (!is_new) continue;
    arrays_[index] = array;
    bytes_ = end + array.byte_count();
  }
}

void Weights::write(std::ostream& file) const {
  std::int64_t written = 0;
  for (const auto& [index, array] : arrays_) {
    file << std::string(offsets_.at(index) - written, '\0');
    file.write(reinterpret_cast<const char*>(array.bytes()), array.byte_count());
    written = offsets_.at(index) + array.byte_count();
  }
}

std::string Weights::keep_in(const std::filesystem::path& folder) const {
  const auto digest = [](const void* bytes, std::size_t count) {
    const llvm::XXH128_hash_t hash = llvm::xxh3_128bits({static_cast<const std::uint8_t*>(bytes), count});
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  };
  std::string parts;
  for (const auto& [index, array] : arrays_) parts += digest(array.bytes(), array.byte_count());
  std::string name = digest(parts.data(), parts.size()) + ".weights";
  std::error_code absent;
  if (std::filesystem::file_size(folder / name, absent) != static_cast<std::uintmax_t>(bytes_))
    replace_file(folder / name, [&](std::ostream& file) { write(file); });
  return name;
}

}  // namespace rosetta
