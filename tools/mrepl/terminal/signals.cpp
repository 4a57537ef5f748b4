#include "tools/mrepl/terminal/signals.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <iostream>

namespace rosetta::repl {
namespace {

std::array<std::atomic<bool>, NSIG> arrived;
std::atomic<Host*> running;
int doorbell = -1;

void note_signal(int signal) {
  const int saved = errno;
  arrived[signal] = true;
  if (Host* host = running; host != nullptr && signal == SIGINT) host->interrupted = 1;
  eventfd_write(doorbell, 1);
  errno = saved;
}

}  // namespace

void catch_signals() {
  doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGWINCH, SIGCONT}) sigaction(signal, &action, nullptr);
}

bool take_signal(int signal) { return arrived.at(signal).exchange(false); }

bool wait_for_input() {
  std::array<pollfd, 2> watched{{{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = doorbell, .events = POLLIN}}};
  poll(watched.data(), watched.size(), -1);
  eventfd_t rings = 0;
  return eventfd_read(doorbell, &rings) != 0 && watched[0].revents != 0;
}

void aim_interrupts(Host* host) {
  running = host;
  if (!arrived[SIGINT]) return;
  if (host != nullptr) {
    host->interrupted = 1;
  } else {
    std::cout << '\r' << std::flush;  // so that the error covers the ^C that the terminal echoed
  }
}

}  // namespace rosetta::repl
