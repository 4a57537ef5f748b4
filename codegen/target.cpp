#include "codegen/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "base/error.h"
#include "codegen/extensions.h"
#include "codegen/native.h"

namespace rosetta {
namespace {

using Features = std::set<std::string>;  // each starts with + or −

Target describe(const std::string& cpu, const Features& features) {
  Target target = {.cpu = cpu, .features = fmt::to_string(fmt::join(features, ","))};
  const auto has = [&](const char* name) { return features.contains(fmt::format("+{}", name)); };
  const bool is_arm = llvm::Triple(native_triple()).isAArch64();
  target.has_avx512 = std::ranges::all_of(std::array{"avx512f", "avx512vl", "avx512dq", "avx512bw"}, has);
  target.has_avx2 = std::ranges::all_of(std::array{"avx2", "fma", "bmi2", "lzcnt", "movbe", "f16c"}, has);
  target.has_fma = is_arm || has("fma");
  target.vector_bytes = target.has_avx512 ? 64 : has("avx") ? 32 : 16;
  target.vector_registers = target.has_avx512 || is_arm ? 32 : 16;
  if (target.has_avx512) target.l2_bytes = 1 << 20;
  return target;
}

Target measure_host() {
  llvm::StringMap<bool> offered = llvm::sys::getHostCPUFeatures();
  if (llvm::Triple(native_triple()).isAArch64()) {
    // LLVM would infer most of these from the processor's name, though the system may have turned them off.
    for (const Extension& extension : aarch64_extensions())
      offered[extension.name] = (getauxval(extension.leaf) >> extension.bit & 1) != 0;
  }
  Features features;
  for (const auto& feature : offered) {
    features.insert((feature.getValue() ? "+" : "-") + feature.getKey().str());
  }
  Target target = describe(llvm::sys::getHostCPUName().str(), features);
  // Some virtual machines report no caches.
  if (const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) target.l1_bytes = bytes;
  if (const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) target.l2_bytes = bytes;
  return target;
}

Features features_of(const std::string& cpu) {
  const auto subtarget = [](const std::string& name) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        native_backend().createMCSubtargetInfo(native_triple(), name, ""));
  };
  Features features;
  if (subtarget("")->isCPUStringValid(cpu)) {
    for (const auto& feature : subtarget(cpu)->getEnabledProcessorFeatures()) {
      features.insert(fmt::format("+{}", feature.Key));
    }
  }
  const bool is_32_bit = llvm::Triple(native_triple()).isX86() && !features.contains("+64bit");
  if (features.empty() || is_32_bit) {
    throw Error("bad-cpu", fmt::format("`{}` is no 64-bit processor that LLVM knows for this machine; "
                                       "give native, or a name such as x86-64-v3",
                                       cpu));
  }
  return features;
}

}  // namespace

Target find_target(const std::string& cpu, const std::vector<std::string>& forced) {
  static const Target host = measure_host();
  Target target = cpu == "native" ? host : describe(cpu, features_of(cpu));
  for (const std::string& setting : forced) force(setting, target.forced, target.machine);
  return target;
}

std::string llvm_version() { return LLVM_VERSION_STRING; }

}  // namespace rosetta
