// Compiler settings and extensions, shared by the runtime and generated code. Other headers use an
// extension only through these macros, each of which has a fallback in standard C++.
#pragma once

// clang-cl has the extensions, but does not define __GNUC__.
#ifndef FERMATA_HAS_GNU_EXTENSIONS
#if defined(__GNUC__) || defined(__clang__)
#define FERMATA_HAS_GNU_EXTENSIONS 1
#else
#define FERMATA_HAS_GNU_EXTENSIONS 0
#endif
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define FERMATA_HAS_EXCEPTIONS 1
#else
#define FERMATA_HAS_EXCEPTIONS 0
#endif

#ifdef __SANITIZE_THREAD__
#define FERMATA_HAS_THREAD_SANITIZER 1
#elif defined(__clang__)
#define FERMATA_HAS_THREAD_SANITIZER __has_feature(thread_sanitizer)
#else
#define FERMATA_HAS_THREAD_SANITIZER 0
#endif

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define FERMATA_HAS_OS 1
#else
#define FERMATA_HAS_OS 0
#endif

// Without it no stack grows, which saves code in every frame. Exceptions need a heap anyway.
#ifndef FERMATA_HAS_HEAP
#define FERMATA_HAS_HEAP (FERMATA_HAS_OS || FERMATA_HAS_EXCEPTIONS)
#endif

// JavaScript's event loop then does the work of the runtime's own threads.
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define FERMATA_HAS_JAVASCRIPT_LOOP 1
#else
#define FERMATA_HAS_JAVASCRIPT_LOOP 0
#endif

#define FERMATA_HAS_THREADS (FERMATA_HAS_OS && !FERMATA_HAS_JAVASCRIPT_LOOP)

// See packed_call.hpp.
#ifdef __wasm32__
#define FERMATA_PACKS_CALLS 1
#else
#define FERMATA_PACKS_CALLS 0
#endif

// Without -fwasm-exceptions, Emscripten keeps the state of exceptions in JavaScript variables.
#if FERMATA_HAS_EXCEPTIONS && defined(__EMSCRIPTEN__) && !defined(__wasm_exception_handling__)
#define FERMATA_HAS_JAVASCRIPT_EXCEPTIONS 1
#else
#define FERMATA_HAS_JAVASCRIPT_EXCEPTIONS 0
#endif

#if FERMATA_HAS_GNU_EXTENSIONS
#define FERMATA_ALWAYS_INLINE __attribute__((always_inline))
#define FERMATA_NOINLINE __attribute__((noinline))
#define FERMATA_COLD __attribute__((noinline, cold))
#define FERMATA_PURE __attribute__((pure))
#define FERMATA_USED __attribute__((used))
#define FERMATA_ABI_TAG(name) [[gnu::abi_tag(name)]]
#define FERMATA_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define FERMATA_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), false)
#define FERMATA_ASSUME_ALIGNED(address, alignment) __builtin_assume_aligned(address, alignment)
#define FERMATA_UNREACHABLE() __builtin_unreachable()
#define FERMATA_TRAP() __builtin_trap()
// A function of <cstring>, whose global names then stay out of the user's program.
#define FERMATA_BUILTIN(function) __builtin_##function
#else
#include <cstdlib>
#include <cstring>
#define FERMATA_ALWAYS_INLINE
#define FERMATA_NOINLINE
#define FERMATA_COLD
#define FERMATA_PURE
#define FERMATA_USED
#define FERMATA_ABI_TAG(name)
#define FERMATA_LIKELY(condition) static_cast<bool>(condition)
#define FERMATA_UNLIKELY(condition) static_cast<bool>(condition)
#define FERMATA_ASSUME_ALIGNED(address, alignment) \
  const_cast<void*>(static_cast<const void*>(address))
#define FERMATA_UNREACHABLE() std::abort()
#define FERMATA_TRAP() std::abort()
#define FERMATA_BUILTIN(function) std::function
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define FERMATA_FUNCTION_SIGNATURE __FUNCSIG__
#else
#define FERMATA_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
#endif

// Tells the processor that it is in a spin loop.
#if FERMATA_HAS_GNU_EXTENSIONS && (defined(__x86_64__) || defined(__i386__))
#define FERMATA_SPIN_HINT() __builtin_ia32_pause()
#elif FERMATA_HAS_GNU_EXTENSIONS && defined(__aarch64__)
#define FERMATA_SPIN_HINT() __asm__ volatile("yield")
#else
#define FERMATA_SPIN_HINT() static_cast<void>(0)
#endif

// With AddressSanitizer, forced inlining makes GCC take minutes over a long body.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define FERMATA_INLINE FERMATA_ALWAYS_INLINE
#else
#define FERMATA_INLINE
#endif

// For what holds a body, which is otherwise compiled once for its entry and once for its resumes.
#ifdef __OPTIMIZE_SIZE__
#define FERMATA_INLINE_COPY
#define FERMATA_INLINE_FOR_SPEED FERMATA_NOINLINE
#define FERMATA_PREFERS_SIZE 1
#else
#define FERMATA_INLINE_COPY FERMATA_INLINE
#define FERMATA_INLINE_FOR_SPEED FERMATA_INLINE
#define FERMATA_PREFERS_SIZE 0
#endif

// On a lambda, Clang and GCC 8 take the attribute only before `noexcept`, and later GCCs after it.
#if defined(__clang__) || __GNUC__ < 9
#define FERMATA_INLINE_BEFORE FERMATA_INLINE
#define FERMATA_INLINE_AFTER
#else
#define FERMATA_INLINE_BEFORE
#define FERMATA_INLINE_AFTER FERMATA_INLINE
#endif

// Whether a symbol is visible to other modules, whatever -fvisibility says.
#if defined(_WIN32) || !FERMATA_HAS_GNU_EXTENSIONS
#define FERMATA_EXPORTED
#define FERMATA_MODULE_LOCAL
#else
#define FERMATA_EXPORTED __attribute__((visibility("default")))
#define FERMATA_MODULE_LOCAL __attribute__((visibility("hidden")))
#endif

// Binds a declaration to a C function, whose own header then stays out of the user's program.
#define FERMATA_STRING(text) #text
#define FERMATA_EXPANDED_STRING(macro) FERMATA_STRING(macro)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the literals are concatenated
#define FERMATA_C_SYMBOL(name) __asm__(FERMATA_EXPANDED_STRING(__USER_LABEL_PREFIX__) name)

// Evaluates a constant that substitutes into the signature of a generic lambda. If that names a
// local variable, an older Clang takes the innermost function for a lambda, and reads past its
// record.
#if defined(__clang__) && __clang_major__ < 18
#define FERMATA_IN_LAMBDA_SCOPE(...) [] { return __VA_ARGS__; }()
#else
#define FERMATA_IN_LAMBDA_SCOPE(...) __VA_ARGS__
#endif

// GCC has the attribute from release 9 on.
#if __has_cpp_attribute(no_unique_address)
#define FERMATA_NO_UNIQUE_ADDRESS [[no_unique_address]]
#else
#define FERMATA_NO_UNIQUE_ADDRESS
#endif

// Functions that were merged would share one jump to their callers, which predicts badly.
#if defined(__GNUC__) && !defined(__clang__) && !FERMATA_PREFERS_SIZE
#define FERMATA_NOT_MERGED __attribute__((no_icf))
#else
#define FERMATA_NOT_MERGED
#endif

// These enclose code that may draw warnings which its source does not deserve. Where one switch
// on the label leads to another, compilers lose track of the label and see a path on which a
// resumed body takes itself for a fresh one. Types are taken from expressions with side effects,
// captures lose theirs,
// our own lambdas may capture structured bindings, and the declared signature of an override
// overrides nothing.
#define FERMATA_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define FERMATA_BEGIN_QUIET                                              \
  FERMATA_PRAGMA(clang diagnostic push)                                  \
  FERMATA_PRAGMA(clang diagnostic ignored "-Wuninitialized")             \
  FERMATA_PRAGMA(clang diagnostic ignored "-Wconditional-uninitialized") \
  FERMATA_PRAGMA(clang diagnostic ignored "-Woverloaded-virtual")        \
  FERMATA_PRAGMA(clang diagnostic ignored "-Wunused-lambda-capture")     \
  FERMATA_PRAGMA(clang diagnostic ignored "-Wunevaluated-expression")    \
  FERMATA_PRAGMA(clang diagnostic ignored "-Wc++20-extensions")
#define FERMATA_END_QUIET FERMATA_PRAGMA(clang diagnostic pop)
#elif defined(__GNUC__)
#define FERMATA_BEGIN_QUIET             \
  FERMATA_PRAGMA(GCC diagnostic push)   \
  FERMATA_PRAGMA(GCC diagnostic ignored \
                 "-Wmaybe-"             \
                 "uninitialized")
#define FERMATA_END_QUIET FERMATA_PRAGMA(GCC diagnostic pop)
#else
#define FERMATA_BEGIN_QUIET
#define FERMATA_END_QUIET
#endif

// FERMATA_SUSPEND_DECLARATION marks the declared signature of a suspend function whose lowered
// overload is written by hand. FERMATA_CALLS_PLAIN marks the one kind of plain function that may
// name a suspend callable: the branch for plain callables, which is dropped once they are lowered.
#ifdef __FERMATA_TOOL__
#define FERMATA_SUSPEND_DECLARATION __attribute__((annotate("fermata.lowered")))
#define FERMATA_CALLS_PLAIN __attribute__((annotate("fermata.calls_plain")))
#elif defined(__clang__) && __clang_major__ < 14
// Without the `error` attribute, the tag puts the reason in the linker's message.
#define FERMATA_SUSPEND_DECLARATION __attribute__((abi_tag("fermata_transform_is_missing")))
#define FERMATA_CALLS_PLAIN
#elif FERMATA_HAS_GNU_EXTENSIONS
// Clang loses the error on a call inside a try block; the tag then puts the reason in the linker's.
#define FERMATA_SUSPEND_DECLARATION                                               \
  __attribute__((error("this file calls a suspend function but was not lowered: " \
                       "fermata_transform is missing for its target"),            \
                 abi_tag("fermata_transform_is_missing")))
#define FERMATA_CALLS_PLAIN
#else
#define FERMATA_SUSPEND_DECLARATION
#define FERMATA_CALLS_PLAIN
#endif

// What scripts/fermata-gdb.py reads. Only a build that is not optimised has it. Emscripten would
// export each such variable.
#if defined(__GNUC__) && FERMATA_HAS_GNU_EXTENSIONS && !defined(__OPTIMIZE__) && !defined(__wasm__)
#define FERMATA_FOR_DEBUGGER(...) FERMATA_USED static __VA_ARGS__
#else
#define FERMATA_FOR_DEBUGGER(...) static_assert(true)
#endif
