// test_adapter on GLib, on libuv and on faulty adapters, and the rest of <fermata/uv.hpp>.
#include <gtest/gtest.h>
#include <fermata/adapter_test.hpp>
#include <fermata/uv.hpp>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "glib_dispatcher.hpp"
#include "sanitizer_options.hpp"

namespace {

using namespace std::chrono_literals;
using Callback = std::function<void()>;
using Failures = std::vector<std::string>;

// Its mutex shows ThreadSanitizer the synchronization, which it cannot see in the libraries.
class CallbackQueue {
 public:
  template <class Wake>
  void push(Callback callback, Wake wake) {
    const std::lock_guard lock(mutex_);
    callbacks_.push_back(std::move(callback));
    wake();
  }

  void run_all() {
    std::unique_lock lock(mutex_);
    const std::vector<Callback> callbacks = std::exchange(callbacks_, {});
    lock.unlock();
    for (const Callback& callback : callbacks) callback();
  }

 private:
  std::mutex mutex_;
  std::vector<Callback> callbacks_;
};

class GlibFixture : public fermata::LoopFixture {
 public:
  ~GlibFixture() override { g_main_context_unref(context); }

  std::shared_ptr<fermata::Dispatcher> create_dispatcher() override {
    return std::make_shared<GlibDispatcher>(context);
  }

  void run_iteration() override { g_main_context_iteration(context, TRUE); }

  void post_callback(Callback callback) override {
    queue_.push(std::move(callback), [this] {
      const auto run_queue = [](gpointer queue) {
        static_cast<CallbackQueue*>(queue)->run_all();
        return G_SOURCE_REMOVE;
      };
      GSource* const source = g_timeout_source_new(0);
      g_source_set_callback(source, run_queue, &queue_, nullptr);
      g_source_attach(source, context);
      g_source_unref(source);
    });
  }

  GMainContext* const context = g_main_context_new();

 private:
  CallbackQueue queue_;
};

TEST(GlibDispatcher, PassesTheAdapterSuite) {
  GlibFixture fixture;
  EXPECT_EQ(fermata::test_adapter(fixture), Failures());
}

TEST(GlibDispatcher, RunsNoUnrelatedJobInsideTheDestructorOfAScope) {
  GlibFixture fixture;
  GlibDispatcher dispatcher(fixture.context);
  fermata::OwnedScope other_scope(dispatcher);
  std::optional<fermata::OwnedScope> scope(std::in_place, dispatcher);
  scope->launch([&fixture] {
    fermata::suspend_coroutine<void>([&fixture](const auto& continuation) {
      fixture.post_callback([continuation] { continuation.resume(); });
    });
  });
  dispatcher.poll();
  const fermata::Job unrelated = other_scope.launch([] {});
  scope.reset();
  EXPECT_FALSE(unrelated.is_completed());
  while (!unrelated.is_completed()) fixture.run_iteration();
}

TEST(ExternalLoopDeathTest, ReportsItsDestructionByItsOwnCoroutine) {
  auto loop = std::make_unique<fermata::ExternalLoop>([] {});
  const auto destroy_inside_poll = [&loop] {
    fermata::start_coroutine(*loop, [] {}, [&loop](const auto& /*result*/) { loop.reset(); });
    loop->poll();
  };
  EXPECT_DEATH(destroy_inside_poll(), "destroyed by one of its own coroutines");
}

enum class Fault {
  none,
  wake_does_not_interrupt_sleep,
  wake_is_cleared_after_poll,
  wake_is_never_cleared,
  timeout_is_ignored,
  running_timer_is_not_restarted,
  timeout_is_in_microseconds,
  polls_until_idle,
  is_not_reentrant,
  lacks_process_events,
  stays_registered,
  has_no_timers,
};

// A minimal event loop, whose adapter has one fault.
class FaultyFixture final : public fermata::LoopFixture {
 public:
  explicit FaultyFixture(Fault fault) : fault_(fault) {}

  std::shared_ptr<fermata::Dispatcher> create_dispatcher() override {
    if (fault_ != Fault::has_no_timers) return std::make_shared<Adapter>(*this);
    const auto post = [this](Callback task) { post_callback(std::move(task)); };
    return std::make_shared<fermata::ExecutorDispatcher<decltype(post)>>(post);
  }

  void run_iteration() override {
    if (!is_woken_ || !can_poll()) signal_.wait_for(deadline_ ? *deadline_ - Clock::now() : 24h);
    handle_events();
  }

  void post_callback(Callback callback) override {
    queue_.push(std::move(callback), [this] { signal_.notify(); });
  }

 private:
  using Clock = std::chrono::steady_clock;

  class Adapter final : public fermata::ExternalLoop {
   public:
    explicit Adapter(FaultyFixture& loop) : ExternalLoop([&loop] { loop.wake(); }), loop_(loop) {
      loop.adapter_ = this;
    }
    ~Adapter() override {
      close();
      if (loop_.fault_ == Fault::stays_registered) return;
      loop_.adapter_ = nullptr;
      loop_.deadline_.reset();
    }

   private:
    bool process_events() noexcept override {
      if (loop_.fault_ != Fault::lacks_process_events) loop_.handle_events();
      return false;
    }

    FaultyFixture& loop_;
  };

  [[nodiscard]] bool can_poll() const {
    return adapter_ != nullptr && (fault_ != Fault::is_not_reentrant || poll_depth_ == 0);
  }

  void wake() {
    is_woken_ = true;
    if (fault_ != Fault::wake_does_not_interrupt_sleep) signal_.notify();
  }

  void handle_events() {
    queue_.run_all();
    const bool is_due = deadline_ && *deadline_ <= Clock::now();
    if (is_due) deadline_.reset();
    if (!can_poll() || !(is_woken_ || is_due)) return;
    do {
      poll_adapter();
    } while (fault_ == Fault::polls_until_idle && is_woken_);
  }

  void poll_adapter() {
    if (fault_ != Fault::wake_is_never_cleared) is_woken_ = false;
    ++poll_depth_;
    const auto timeout = adapter_->poll();
    --poll_depth_;
    if (fault_ == Fault::wake_is_cleared_after_poll) is_woken_ = false;
    if (fault_ == Fault::timeout_is_ignored) return;
    if (fault_ == Fault::running_timer_is_not_restarted && deadline_) return;
    deadline_.reset();
    if (!timeout) return;
    deadline_ = Clock::now() + *timeout * (fault_ == Fault::timeout_is_in_microseconds ? 1000 : 1);
  }

  const Fault fault_;
  CallbackQueue queue_;
  fermata::detail::WakeSignal signal_;
  std::atomic<bool> is_woken_{false};
  Adapter* adapter_ = nullptr;
  std::optional<Clock::time_point> deadline_;
  int poll_depth_ = 0;
};

TEST(AdapterSuite, PassesTheAdapterWithoutAFault) {
  FaultyFixture fixture(Fault::none);
  EXPECT_EQ(fermata::test_adapter(fixture), Failures());
}

// Returns the check's failure, or an empty string.
std::string run_check(Fault fault, const char* check_name, std::chrono::milliseconds timeout) {
  FaultyFixture fixture(fault);
  const Failures failures = fermata::test_adapter(fixture, {timeout, true, check_name});
  return failures.empty() ? "" : failures.front();
}

TEST(AdapterSuite, DetectsAdaptersThatHang) {
  const std::pair<Fault, const char*> cases[] = {
      {Fault::wake_does_not_interrupt_sleep, "wake_from_other_thread"},
      {Fault::wake_is_cleared_after_poll, "job_order"},
      {Fault::timeout_is_ignored, "timers"},
      {Fault::timeout_is_in_microseconds, "timers"},
      {Fault::running_timer_is_not_restarted, "timer_restart"},
      {Fault::polls_until_idle, "busy_job_starves_no_callback"},
      {Fault::is_not_reentrant, "nested_loop"},
      {Fault::lacks_process_events, "scope_destruction_waits_for_callback"}};
  for (const auto& [fault, check_name] : cases) {
    EXPECT_NE(run_check(fault, check_name, 300ms), "") << check_name;
  }
}

TEST(AdapterSuite, DetectsABusyLoopAndATimerThread) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "idle_loop_sleeps: the idle loop ran",
                      run_check(Fault::wake_is_never_cleared, "idle_loop_sleeps", 30s));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "timers: a background thread",
                      run_check(Fault::has_no_timers, "timers", 30s));
}

#ifdef __SANITIZE_ADDRESS__
TEST(AdapterSuiteDeathTest, DetectsACallbackThatOutlivesItsDispatcher) {
  EXPECT_DEATH(run_check(Fault::stays_registered, "dispatcher_destruction", 30s), "use-after-free");
}
#endif

TEST(AdapterSuite, RejectsAnUnknownCheckName) {
  EXPECT_THROW(run_check(Fault::none, "timer", 30s), std::invalid_argument);
}

class Uv : public testing::Test, public fermata::LoopFixture {
 public:
  Uv() {
    EXPECT_EQ(uv_loop_init(&loop), 0);
    uv_async_init(&loop, &async_,
                  [](uv_async_t* async) { static_cast<CallbackQueue*>(async->data)->run_all(); });
    async_.data = &queue_;
  }

  // It fails if a dispatcher has left a handle or a request.
  ~Uv() override {
    uv_close(reinterpret_cast<uv_handle_t*>(&async_), nullptr);
    uv_run(&loop, UV_RUN_NOWAIT);
    EXPECT_EQ(uv_loop_close(&loop), 0);
  }

  std::shared_ptr<fermata::Dispatcher> create_dispatcher() override {
    const auto dispatcher = std::make_shared<fermata::UvDispatcher>(&loop);
    dispatcher_ = dispatcher;
    return dispatcher;
  }

  void run_iteration() override {
    const auto dispatcher = dispatcher_.lock();
    dispatcher ? dispatcher->run(UV_RUN_ONCE) : uv_run(&loop, UV_RUN_ONCE);
  }

  void post_callback(Callback callback) override {
    queue_.push(std::move(callback), [this] { uv_async_send(&async_); });
  }

  uv_loop_t loop{};

 private:
  uv_async_t async_{};
  CallbackQueue queue_;
  std::weak_ptr<fermata::UvDispatcher> dispatcher_;
};

TEST_F(Uv, PassesTheAdapterSuite) {
  fermata::AdapterTestOptions options;
  options.is_reentrant = false;
  EXPECT_EQ(fermata::test_adapter(*this, options), Failures());
}

TEST_F(Uv, ReturnsTheResultOfARequestOrThrowsItsError) {
  const auto open_file = [this](const char* path) {
    uv_fs_t request{};
    const std::unique_ptr<uv_fs_t, void (*)(uv_fs_t*)> cleanup(&request, uv_fs_req_cleanup);
    return fermata::await_uv_request(request, [&](auto callback) {
      return uv_fs_open(&loop, &request, path, O_RDONLY, 0, callback);
    });
  };
  EXPECT_EQ(close(static_cast<int>(fermata::run_blocking(&loop, [&] { return open_file("."); }))),
            0);
  try {
    fermata::run_blocking(&loop, [&] { open_file("no such file"); });
    ADD_FAILURE() << "expected a std::system_error";
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.code(), std::errc::no_such_file_or_directory);
    EXPECT_STREQ(error.what(), "libuv fs 'no such file': no such file or directory");
  }
}

TEST_F(Uv, ThrowsIfARequestCannotStart) {
  const auto resolve_nothing = [this] {
    uv_getaddrinfo_t request{};
    fermata::await_uv_request(request, [&](auto callback) {
      return uv_getaddrinfo(&loop, &request, callback, nullptr, nullptr, nullptr);
    });
  };
  EXPECT_THROW(fermata::run_blocking(&loop, resolve_nothing), std::system_error);
}

TEST_F(Uv, WaitsForTheCallbackOfACancelledWrite) {
  int sockets[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
  uv_pipe_t stream;
  uv_pipe_init(&loop, &stream, 0);
  ASSERT_EQ(uv_pipe_open(&stream, sockets[0]), 0);
  const auto write_without_reader = [&stream] {
    std::string text(std::size_t{16} << 20, 'x');
    const uv_buf_t buffer = uv_buf_init(text.data(), static_cast<unsigned>(text.size()));
    uv_write_t request;
    fermata::await_uv_request(
        request,
        [&](auto callback) {
          return uv_write(&request, reinterpret_cast<uv_stream_t*>(&stream), &buffer, 1, callback);
        },
        [&] { uv_close(reinterpret_cast<uv_handle_t*>(&stream), nullptr); });
  };
  EXPECT_TRUE(fermata::run_blocking(&loop, [&] {
    return fermata::race(write_without_reader, [] { return fermata::delay(5ms), 0; }).index() == 1;
  }));
  close(sockets[1]);
}

using UvDeathTest = Uv;

TEST_F(UvDeathTest, ReportsAScopeDestructorThatBlocksTheLoop) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto block_loop = [this] {
    fermata::UvDispatcher dispatcher(&loop);
    fermata::Continuation<void> callback;
    fermata::OwnedScope scope(dispatcher);
    scope.launch([&callback] {
      fermata::await_callback<void>([&](auto handle) { callback = std::move(handle); }, [] {});
    });
    uv_run(&loop, UV_RUN_NOWAIT);
    loop.time = 0;  // as if the loop had been blocked since the clock's epoch
    // The message is the only write to the pipe, and ends the process.
    int descriptors[2];
    ASSERT_EQ(pipe(descriptors), 0);
    std::thread([input = descriptors[0], output = dup(STDERR_FILENO)] {
      char text[256];
      const auto size = static_cast<std::size_t>(read(input, text, sizeof(text)));
      _exit(write(output, text, size) > 0 ? 1 : 0);
    }).detach();
    dup2(descriptors[1], STDERR_FILENO);
  };
  EXPECT_DEATH(block_loop(), "~OwnedScope blocks a libuv loop");
}

TEST_F(Uv, KeepsTheLoopAliveWhileAJobIsOnAnotherThread) {
  uv_loop_t idle_loop;
  ASSERT_EQ(uv_loop_init(&idle_loop), 0);
  {
    fermata::UvDispatcher dispatcher(&idle_loop);
    fermata::OwnedScope scope(dispatcher);
    const fermata::Job job = scope.launch([&idle_loop] {
      fermata::with_context(fermata::dispatchers::io(), [] { fermata::delay(10ms); });
      uv_stop(&idle_loop);
    });
    uv_run(&idle_loop, UV_RUN_DEFAULT);
    EXPECT_TRUE(job.is_completed());
  }
  EXPECT_EQ(uv_run(&idle_loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(uv_loop_close(&idle_loop), 0);
}

}  // namespace
