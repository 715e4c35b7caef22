#pragma once

#include <glib.h>
#include <fermata/fermata.hpp>

class GlibDispatcher final : public fermata::ExternalLoop {
 public:
  explicit GlibDispatcher(GMainContext* context)
      : ExternalLoop([this] { g_source_set_ready_time(wake_, 0); }), context_(context) {}

  ~GlibDispatcher() override {
    close();
    for (GSource* source : {wake_, timer_}) g_source_destroy(source), g_source_unref(source);
  }

 private:
  bool process_events() noexcept override { return g_main_context_iteration(context_, FALSE); }

  static gboolean handle_source(GSource* source, GSourceFunc /*callback*/, gpointer data) {
    auto& self = *static_cast<GlibDispatcher*>(data);
    g_source_set_ready_time(source, -1);  // before poll(), which may call `wake`
    const auto timeout = self.poll();
    const gint64 deadline = timeout ? g_get_monotonic_time() + (timeout->count() * 1000) : -1;
    g_source_set_ready_time(self.timer_, deadline);
    return G_SOURCE_CONTINUE;
  }

  GSource* attach_source() {
    static GSourceFuncs functions{nullptr, nullptr, handle_source, nullptr, nullptr, nullptr};
    GSource* const source = g_source_new(&functions, sizeof(GSource));
    g_source_set_callback(source, nullptr, this, nullptr);
    g_source_set_can_recurse(source, TRUE);  // for the loop of a modal dialog
    g_source_attach(source, context_);
    return source;
  }

  GMainContext* const context_;
  GSource* const wake_ = attach_source();
  GSource* const timer_ = attach_source();
};
