// Readiness notification for one EventLoop, from an Asio io_context.
//
// Asio's public operations either post even an immediate result, or cost an epoll_ctl per wait.
// This file therefore queues one reactor operation per descriptor and direction that never
// completes, and so sees every edge. It is the only part of fermata::io that uses asio::detail.
//
// Lock order: the registry's mutex, Asio's lock of a descriptor, Readiness::lock.
#pragma once

#include <fermata/asio/library.hpp>
#include <fermata/io/error.hpp>
#include <fermata/io/request_queue.hpp>
#include <fermata/platform/background_timers.hpp>

#ifdef FERMATA_BOOST_ASIO
#include <boost/asio/detail/reactor.hpp>
#include <boost/asio/detail/reactor_op.hpp>
#include <boost/asio/steady_timer.hpp>
#else
#include <asio/detail/reactor.hpp>
#include <asio/detail/reactor_op.hpp>
#include <asio/steady_timer.hpp>
#endif

#include <memory>
#include <mutex>

#if !defined(ASIO_HAS_EPOLL) && !defined(BOOST_ASIO_HAS_EPOLL) && !defined(ASIO_HAS_KQUEUE) && \
    !defined(BOOST_ASIO_HAS_KQUEUE)
#error "<fermata/io.hpp> needs Asio's epoll or kqueue reactor, which are edge-triggered"
#endif

namespace fermata::detail {

// An index into the arrays of Readiness.
enum Direction : unsigned char { read_direction, write_direction };

constexpr Direction get_opposite(Direction direction) noexcept {
  return direction == read_direction ? write_direction : read_direction;
}

class Reactor;
struct Watch;

// What reactors know of one descriptor. Only the first request of a queue waits for an edge.
struct Readiness {
  Watch* watches[2] = {};  // a change needs the registry's mutex as well as the lock
  RequestQueue queues[2];
  int descriptor = -1;
  bool has_new_edge[2] = {};
  io::Error close_reason = io::Error::none;
  SpinLock lock;  // guards all but `descriptor`
};

// The registration of one direction of a descriptor with one reactor.
struct Watch final : net::detail::reactor_op, ListNode<Watch> {
  Watch(Reactor& owner, Readiness& watched, Direction watched_direction)
      : reactor_op(AsioError(), handle_edge, handle_completion),
        reactor(owner),
        direction(watched_direction) {
    cancellation_key_ = &watched;
  }

  [[nodiscard]] Readiness& get_readiness() const noexcept {
    return *static_cast<Readiness*>(cancellation_key_);
  }

  [[nodiscard]] int get_operation_type() const noexcept {
    return direction == read_direction ? net::detail::reactor::read_op
                                       : net::detail::reactor::write_op;
  }

  // The Reactor and Asio each call it once, in either order.
  void release() noexcept {
    if (has_one_owner.exchange(true)) delete this;
  }

  static status handle_edge(reactor_op* operation);
  static void handle_completion(void* /*scheduler*/, net::detail::operation* operation,
                                const AsioError& /*error*/, std::size_t /*size*/) {
    static_cast<Watch*>(operation)->release();
  }

  Reactor& reactor;
  net::detail::reactor::per_descriptor_data registration{};  // both directions may share it
  const Direction direction;
  Atomic<bool> has_one_owner{false};
};

// Serializes the changes of all registrations, since descriptors move between reactors.
class ReactorRegistry final : ForkHandler {
 public:
  ~ReactorRegistry() { unregister_for_fork(); }

  static ReactorRegistry& get() {
    constexpr abi::SharedSingleton<ReactorRegistry, abi::ProcessSlot::reactor_registry> shared{};
    return shared.get_or_create(+[] { return new ReactorRegistry(); });
  }

  std::mutex mutex;
  unsigned fork_count = 0;

 private:
  ReactorRegistry() { register_for_fork(); }

  void prepare_fork() noexcept override { mutex.lock(); }
  void resume_in_parent() noexcept override { mutex.unlock(); }
  void reset_in_child() noexcept override {
    ++fork_count;
    mutex.unlock();
  }
};

class Reactor final : public EventSource {
 public:
  // That of the coroutine's EventLoop, or else of the background thread that also serves timers.
  static Reactor& get_for(const Coroutine& coroutine) {
    Dispatcher* const dispatcher = coroutine.environment().dispatcher;
    Timers* const timers = dispatcher != nullptr ? dispatcher->timers() : nullptr;
    EventLoop* loop = timers != nullptr ? timers->get_event_loop() : nullptr;
    if (loop == nullptr) loop = BackgroundTimers::get().get_event_loop();
    // The registry takes the fork handlers' mutex, which must not nest in the loop's.
    ReactorRegistry& registry = ReactorRegistry::get();
    return static_cast<Reactor&>(loop->get_event_source([&] { return new Reactor(registry); }));
  }

  ~Reactor() override {
    abandon_waits();
    if (is_inherited()) keep_until_exit(backend_.release());
  }

  // Moves one direction of a descriptor here. Nobody may be waiting for that direction.
  std::error_code add_watch(Readiness& readiness, Direction direction) {
    renew_if_inherited();
    const std::lock_guard lock(registry_.mutex);
    remove_watch(readiness.watches[direction]);
    auto* const watch = new Watch(*this, readiness, direction);
    if (const Watch* const sibling = find_sibling(*watch)) {
      watch->registration = sibling->registration;
    } else if (const int error = backend_->reactor.register_descriptor(readiness.descriptor,
                                                                       watch->registration)) {
      deregister(*watch);
      delete watch;
      return to_error_code(error);
    }
    watches_.push(*watch);
    {
      const SpinLockGuard locked(readiness.lock);
      readiness.watches[direction] = watch;
    }
    backend_->reactor.start_op(watch->get_operation_type(), readiness.descriptor,
                               watch->registration, watch, false, true);
    const int error = watch->ec_.value();
    if (error != 0) remove_watch(watch);
    return to_error_code(error);
  }

  // Before the descriptor is closed. Afterwards no reactor touches `readiness`.
  static void remove_watches(Readiness& readiness) noexcept {
    const std::lock_guard lock(ReactorRegistry::get().mutex);
    for (Watch* const watch : readiness.watches) remove_watch(watch);
  }

  bool poll() noexcept override {
    renew_if_inherited();
    backend_->context.restart();
    DeferredWakeList wake_list;
    wakeups_ = &wake_list;
    return backend_->context.poll() != 0;
  }

  void wait_until(nanoseconds deadline) noexcept override {
    if (FERMATA_UNLIKELY(is_inherited())) return renew_if_inherited();
    if (deadline < backend_->timer_deadline) backend_->start_timer(deadline);
    DeferredWakeList wake_list;
    wakeups_ = &wake_list;
    // The rest of the batch follows at once, which overlaps its cache misses.
    if (backend_->context.run_one() != 0) backend_->context.poll();
    backend_->context.restart();
  }

  void interrupt() noexcept override { backend_->context.stop(); }

  void abandon_waits() noexcept override {
    DeferredWakeList wake_list;
    remove_all_watches(wake_list, true);
  }

 private:
  friend Watch;

  struct Backend {
    Backend() { reactor.init_task(); }

    // The timer is never postponed. Expiring early once is cheaper than a system call per wait.
    void start_timer(nanoseconds deadline) {
      using Clock = net::steady_timer::clock_type;
      timer_deadline = deadline;
      timer.expires_at(Clock::time_point(std::chrono::ceil<Clock::duration>(deadline)));
      timer.async_wait([this](const AsioError& error) {
        if (!error) timer_deadline = Timers::never;
      });
    }

    net::io_context context{1};
    net::executor_work_guard<net::io_context::executor_type> work{context.get_executor()};
    net::detail::reactor& reactor = net::use_service<net::detail::reactor>(context);
    net::steady_timer timer{context};
    nanoseconds timer_deadline = Timers::never;
  };

  explicit Reactor(ReactorRegistry& registry) : registry_(registry) {}

  // A forked child shares the epoll instance, so any use of it would disturb the parent.
  [[nodiscard]] bool is_inherited() const noexcept { return fork_count_ != registry_.fork_count; }

  // The waiters then register again.
  void renew_if_inherited() {
    if (!is_inherited()) return;
    auto backend = std::make_unique<Backend>();
    DeferredWakeList wake_list;
    remove_all_watches(wake_list, false);
    keep_until_exit(std::exchange(backend_, std::move(backend)).release());
    fork_count_ = registry_.fork_count;
  }

  void remove_all_watches(DeferredWakeList& wake_list, bool fails_waiters) noexcept {
    const std::lock_guard lock(registry_.mutex);
    while (Watch* const watch = watches_.first()) {
      Readiness& readiness = watch->get_readiness();
      const Direction direction = watch->direction;
      remove_watch(watch);
      const SpinLockGuard locked(readiness.lock);
      IoRequest* const request = readiness.queues[direction].get_first();
      if (request != nullptr && request->try_wake(wake_list) && fails_waiters) {
        request->get_coroutine().set_broken();
      }
    }
  }

  // The next three need the registry's mutex.

  static const Watch* find_sibling(const Watch& watch) noexcept {
    const Watch* const other = watch.get_readiness().watches[get_opposite(watch.direction)];
    return other != nullptr && &other->reactor == &watch.reactor ? other : nullptr;
  }

  static void remove_watch(Watch* watch) noexcept {
    if (watch == nullptr) return;
    if (!watch->reactor.is_inherited()) watch->reactor.deregister(*watch);
    watch->reactor.watches_.remove(*watch);
    {
      const SpinLockGuard locked(watch->get_readiness().lock);
      watch->get_readiness().watches[watch->direction] = nullptr;
    }
    watch->release();
  }

  void deregister(Watch& watch) noexcept {
    net::detail::reactor& reactor = backend_->reactor;
    const int descriptor = watch.get_readiness().descriptor;
    if (find_sibling(watch) != nullptr) {
      return reactor.cancel_ops_by_key(descriptor, watch.registration, watch.get_operation_type(),
                                       watch.cancellation_key_);
    }
    // Not "closing": a duplicate of the descriptor would keep it in the epoll instance.
    reactor.deregister_descriptor(descriptor, watch.registration, false);
    reactor.cleanup_descriptor_data(watch.registration);
  }

  ReactorRegistry& registry_;
  unsigned fork_count_ = registry_.fork_count;
  std::unique_ptr<Backend> backend_ = std::make_unique<Backend>();
  List<Watch> watches_;
  DeferredWakeList* wakeups_ = nullptr;  // resumes the waiters once Asio holds no lock
};

// Asio also calls it once in `start_op`, on any thread. No request is waiting then.
inline Watch::status Watch::handle_edge(reactor_op* operation) {
  const Watch& watch = *static_cast<Watch*>(operation);
  Readiness& readiness = watch.get_readiness();
  const SpinLockGuard locked(readiness.lock);
  readiness.has_new_edge[watch.direction] = true;
  IoRequest* const request = readiness.queues[watch.direction].get_first();
  if (request != nullptr && request->try_claim()) {
    watch.reactor.wakeups_->add(request->get_coroutine());
  }
  return not_done;
}

}  // namespace fermata::detail
