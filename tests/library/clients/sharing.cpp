// Two libraries with one file of weights, whose element (j, k) is (j + 3k) mod 7.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <barrier>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

namespace {

constexpr int kRows = 1031;
constexpr int kColumns = 300;
constexpr std::size_t kBytes = sizeof(float) * kRows * kColumns;

std::map<std::uint64_t, std::span<char>> rooms;

void* room(std::uint64_t key, std::int64_t bytes) {
  if (!rooms.contains(key)) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    rooms[key] = {static_cast<char*>(pages), static_cast<std::size_t>(bytes)};
  }
  return rooms[key].data();
}

// Whoever fills one of them again is killed. The first page says whether it is filled.
void seal_rooms() {
  const std::size_t page = getpagesize();
  for (const auto& [key, bytes] : rooms) {
    if (bytes.size() > page) CHECK(mprotect(bytes.data() + page, bytes.size() - page, PROT_READ) == 0);
  }
}

class Library {
 public:
  Library(const std::string& name, int batch)
      : prefix_("m_" + name), handle_(dlopen(("./" + name + ".so").c_str(), RTLD_NOW)), batch_(batch) {}

  template <typename Function>
  Function* find(const char* ending) const {
    return reinterpret_cast<Function*>(dlsym(handle_, (prefix_ + ending).c_str()));
  }

  void share(const void* weights, bool is_mapped) const {
    find<void(const void*, int, decltype(&room))>("_share")(weights, is_mapped ? 1 : 0, room);
  }

  // Example n picks column n of the weights.
  [[nodiscard]] int call() const {
    std::vector<float> x(static_cast<std::size_t>(batch_) * kColumns);
    std::vector<float> y(static_cast<std::size_t>(batch_) * kRows);
    for (int n = 0; n < batch_; ++n) x[n * kColumns + n] = 1;
    const int status = find<int(const float*, float*)>("")(x.data(), y.data());
    for (int at = 0; status == 0 && at < batch_ * kRows; ++at)
      CHECK(y[at] == static_cast<float>((at % kRows + 3 * (at / kRows)) % 7));
    return status;
  }

 private:
  std::string prefix_;
  void* handle_;
  int batch_;
};

void call_at_once(const Library& one, const Library& other) {
  constexpr int kThreads = 6;
  std::barrier start(kThreads);
  std::vector<std::jthread> threads;
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([&, id] {
      start.arrive_and_wait();
      CHECK((id % 2 == 0 ? one : other).call() == 0);
      seal_rooms();
    });
  }
}

}  // namespace

int main() {
  const Library few("few", 48);
  const Library many("many", 96);
  const char* name = few.find<const char*()>("_weights")();
  CHECK(std::strcmp(name, many.find<const char*()>("_weights")()) == 0);
  CHECK(few.call() == 2 && std::strstr(few.find<const char*()>("_error")(), name));

  const void* mapped = mmap(nullptr, kBytes, PROT_READ, MAP_PRIVATE, open(name, O_RDONLY), 0);
  void* copied = std::memcpy(aligned_alloc(64, (kBytes + 63) / 64 * 64), mapped, kBytes);
  for (int round = 0; round < 10; ++round) {
    const bool is_mapped = round % 2 == 0;
    rooms.clear();
    few.share(is_mapped ? mapped : copied, is_mapped);
    const std::size_t wanted_by_one = rooms.size();
    many.share(is_mapped ? mapped : copied, is_mapped);
    CHECK(wanted_by_one > 0 && rooms.size() == wanted_by_one);
    call_at_once(few, many);
  }
  CHECK(std::memcmp(copied, mapped, kBytes) == 0);
}
