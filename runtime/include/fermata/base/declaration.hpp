// The declared signature of a suspend function template whose lowered overload is written by hand.
#pragma once

#include <fermata/abi/call.hpp>

// C++ wants a definition of a template that is used with a lambda or a local type, so the body is
// `return abi::never<T>();`. The attributes keep the optimiser from dropping the call, and with it
// the error for a file that skipped the tool.
// On a template in a class template, Clang takes `used` for a use of what has no definition.
#define FERMATA_SUSPEND_MEMBER_TEMPLATE FERMATA_SUSPEND_DECLARATION FERMATA_NOINLINE
#ifdef __clang__
#define FERMATA_SUSPEND_TEMPLATE FERMATA_SUSPEND_MEMBER_TEMPLATE FERMATA_USED
#else
#define FERMATA_SUSPEND_TEMPLATE FERMATA_SUSPEND_MEMBER_TEMPLATE
#endif

// Marks a suspend function template of the runtime that the tool lowers, as it does the user's.
#ifdef __FERMATA_TOOL__
#define FERMATA_SUSPEND [[fermata::suspend]]
#else
#define FERMATA_SUSPEND FERMATA_SUSPEND_MEMBER_TEMPLATE
#endif

namespace fermata::detail {

// For the body of a FERMATA_SUSPEND_MEMBER_TEMPLATE. No optimiser can drop a call of this. It
// is no suspension point for the tool.
#ifndef __FERMATA_TOOL__
FERMATA_SUSPEND_DECLARATION
#endif
void require_lowering();

// The tool sees only the declared signature. One whose lowered overload calls an F with As says so
// with this, so that an F which is a template is instantiated, and then lowered.
template <class F, class... A>
FERMATA_CALLS_PLAIN void declare_call() {
#ifdef __FERMATA_TOOL__
  static_cast<void>(abi::never<F&>()(abi::never<A&&>()...));
#endif
}

}  // namespace fermata::detail
