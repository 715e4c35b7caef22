// ThreadSanitizer sees the allocations of prebuilt libraries, but not their locks.
#pragma once

#ifdef __SANITIZE_THREAD__
extern "C" const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }
#endif
