/* dlopen, fork and dlclose, after libgomp has started its threads. */
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static void load_call_and_close(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  CHECK(library != NULL);
  int (*call)(const float*, const float*, float*);
  *(void**)&call = dlsym(library, "m_dense");
  const Dense dense = make_dense(2);
  CHECK(call(dense.w, dense.x, dense.y) == 0);
  check_dense(dense);
  CHECK(dlclose(library) == 0);
}

static void in_child(const char* path) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60); /* ends a child that waits for its parent's threads */
    load_call_and_close(path);
    _exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
  load_call_and_close("./dense.so");
  struct stat tasks;
  CHECK(stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3); /* two links, and one for each thread */
  in_child("./dense.so");
  in_child("./copy-of-dense.so"); /* loaded only after the fork */
  load_call_and_close("./dense.so");

  /* A library that takes the place of a closed one is the one that is opened. */
  CHECK(rename("noise.so", "dense.so") == 0);
  void* successor = dlopen("./dense.so", RTLD_NOW);
  CHECK(successor != NULL && dlsym(successor, "m_noise") != NULL);
  return 0;
}
