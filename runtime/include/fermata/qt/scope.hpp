// A scope that a QObject owns. Include <fermata/qt.hpp>.
#pragma once

#include <fermata/platform/owned_scope.hpp>
#include <fermata/qt/dispatcher.hpp>

#include <optional>

namespace fermata {

namespace detail {

// The members of a QtScope that must be constructed before its Scope.
struct QtScopeStorage {
  QtScopeStorage(QObject* owner, const Context& context)
      : dispatcher(owner),
        owned_scope(std::in_place, context + Context(dispatcher), supervised),
        root(owned_scope->job()) {}

  QtDispatcher dispatcher;
  std::optional<OwnedScope> owned_scope;
  const Job root;
};

}  // namespace detail

// A supervised OwnedScope on the thread of `owner`. Its jobs are cancelled and finished when it or
// the owner is destroyed, whichever is first, and that needs no running event loop.
//
// Make it the owner's last member, so that the jobs end before the other members do.
class QtScope : detail::QtScopeStorage, public Scope {
 public:
  // The dispatcher of `context` is ignored.
  explicit QtScope(QObject* owner, const Context& context = {})
      : QtScopeStorage(owner, context),
        Scope(*root.state()),
        owner_connection_(
            QObject::connect(owner, &QObject::destroyed, [this] { owned_scope.reset(); })) {}

  ~QtScope() { QObject::disconnect(owner_connection_); }

  // After this, the destructor does not block.
  FERMATA_SUSPEND void cancel_and_join() const { root.cancel_and_join(); }

 private:
  const QMetaObject::Connection owner_connection_;
};

}  // namespace fermata
