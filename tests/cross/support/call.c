// usage: call LIBRARY BYTES...
// Calls m_program with arrays of these sizes, which come from standard input and then go to standard output.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) {
    fputs(dlerror(), stderr);
    return 100;
  }
  int (*call)(void* const*) = dlsym(library, "m_program_call");
  const char* (*error)(void) = dlsym(library, "m_program_error");
  void* arrays[argc];
  for (int at = 2; at < argc; ++at) {
    arrays[at - 2] = malloc(atol(argv[at]));
    if (fread(arrays[at - 2], atol(argv[at]), 1, stdin) != 1) return 101;
  }
  const int status = call(arrays);
  if (status != 0) fputs(error(), stderr);
  for (int at = 2; at < argc; ++at) fwrite(arrays[at - 2], atol(argv[at]), 1, stdout);
  return status;
}
