// A program here builds with Fermata or, if BENCH_ASYNCIFY is defined, with -sASYNCIFY.
#pragma once

#include <emscripten/emscripten.h>
#include <emscripten/val.h>

#ifdef BENCH_ASYNCIFY

#define SUSPEND
inline emscripten::val await_promise(const emscripten::val& promise) { return promise.await(); }

#else

#include <fermata/emscripten.hpp>

#define SUSPEND [[suspend]]
using fermata::await_promise;

#endif
