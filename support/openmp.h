#pragma once

// What Rosetta M calls in libgomp. Its header comes only with GCC.
extern "C" {
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*body)(void*), void* data,
                         unsigned threads);  // the caller does not run `body`
void GOMP_parallel_end();
int omp_get_dynamic();
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_proc_bind();
int omp_get_thread_num();
}
