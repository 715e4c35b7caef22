// The elements of a context that name a job and take its failures.
#pragma once

#include <fermata/base/start.hpp>

#include <cstdio>
#include <exception>
#include <string>

namespace fermata {

// Shown in reports of failures and deadlocks. Children inherit it.
struct JobName : ContextElement {
  explicit JobName(std::string name) : text(std::move(name)) {}
  std::string text;
};

namespace detail {

class FailureCallback : public ContextElement {
 public:
  // `function(const Context&, std::exception_ptr)` is plain, may be called on several threads at
  // once, and must not throw.
  template <class F, std::enable_if_t<!std::is_base_of_v<FailureCallback, F>, int> = 0>
  explicit FailureCallback(F function) : target_(new Holder<F>(std::move(function))) {}

  void operator()(const Context& context, const std::exception_ptr& failure) const noexcept {
    target_->call(context, failure);
  }

 private:
  struct Target : SharedObject {
    virtual void call(const Context& context, const std::exception_ptr& failure) = 0;
  };

  template <class F>
  struct Holder final : Target {
    explicit Holder(F&& from) : function(std::move(from)) {}
    void call(const Context& context, const std::exception_ptr& failure) override {
      function(context, failure);
    }
    F function;
  };

  Counted<Target> target_;
};

}  // namespace detail

// Takes a failure that no parent takes and nobody awaits. Without one, the program terminates.
struct ExceptionHandler : detail::FailureCallback {
  using FailureCallback::FailureCallback;
};

// Takes a failure that reaches a job which has already failed. Without one, it is printed.
struct LaterFailureHandler : detail::FailureCallback {
  using FailureCallback::FailureCallback;
};

namespace detail {

FERMATA_COLD inline void print_failure(const char* kind, const Context& context,
                                       const std::exception_ptr& failure) noexcept {
  const auto print = [&](const char* description) {
    const auto* const name = context.get<JobName>();
    static_cast<void>(std::fprintf(stderr, "fermata: %s%s%s: %s\n", kind,
                                   name != nullptr ? " named " : "",
                                   name != nullptr ? name->text.c_str() : "", description));
  };
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& exception) {
    print(exception.what());
  } catch (...) {
    print("an exception that is not a std::exception");
  }
}

FERMATA_COLD inline void report_later_failure(const Context& context,
                                              const std::exception_ptr& failure) noexcept {
  if (const auto* const handler = context.get<LaterFailureHandler>()) {
    return (*handler)(context, failure);
  }
  print_failure("another failure in a failed job", context, failure);
}

// `is_superseded` means that another exception kept the job from being awaited.
FERMATA_COLD inline void report_unhandled_failure(const Context& context,
                                                  const std::exception_ptr& failure,
                                                  bool is_superseded = false) noexcept {
  if (const auto* const handler = context.get<ExceptionHandler>()) {
    return (*handler)(context, failure);
  }
  if (is_superseded) return report_later_failure(context, failure);
  print_failure("nothing handles the failure of a job", context, failure);
  terminate_with(failure);
}

}  // namespace detail

}  // namespace fermata
