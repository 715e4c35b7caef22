// Drives a C library that has its own sockets: libcurl's multi interface says which descriptors and
// timeout it waits for, and a job waits for each. The program fetches from a server that it starts.
#include <curl/curl.h>
#include <fermata/io.hpp>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace {

using namespace std::chrono_literals;
namespace io = fermata::io;

struct Response {
  long status = 0;
  std::string body;
};

// libcurl's handles are not thread-safe, so all jobs that use one client share a serial dispatcher.
class HttpClient {
 public:
  explicit HttpClient(fermata::Context context) : scope_(std::move(context)) {
    if (multi_ == nullptr) throw std::runtime_error("curl_multi_init failed");
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, update_socket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, update_timer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  }

  // Cancellation aborts the transfer.
  [[suspend]] Response get(const std::string& url) {
    Response response;
    fermata::CompletableDeferred<CURLcode> result;
    const auto remove = [this](CURL* easy) {
      curl_multi_remove_handle(multi_.get(), easy);
      curl_easy_cleanup(easy);
    };
    const std::unique_ptr<CURL, decltype(remove)> easy(curl_easy_init(), remove);
    curl_easy_setopt(easy.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy.get(), CURLOPT_WRITEFUNCTION, append_body);
    curl_easy_setopt(easy.get(), CURLOPT_WRITEDATA, &response.body);
    curl_easy_setopt(easy.get(), CURLOPT_PRIVATE, &result);
    check(curl_multi_add_handle(multi_.get(), easy.get()));
    if (const CURLcode code = result.await()) throw std::runtime_error(curl_easy_strerror(code));
    curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &response.status);
    return response;
  }

 private:
  static void check(CURLMcode code) {
    if (code != CURLM_OK) throw std::runtime_error(curl_multi_strerror(code));
  }

  // No exception may pass through libcurl, so its callbacks are noexcept.

  static std::size_t append_body(char* data, std::size_t /*size*/, std::size_t count,
                                 void* body) noexcept {
    static_cast<std::string*>(body)->append(data, count);
    return count;
  }

  static int update_socket(CURL* /*easy*/, curl_socket_t socket, int events, void* client,
                           void* /*socket_data*/) noexcept {
    auto& self = *static_cast<HttpClient*>(client);
    if (const auto previous = self.socket_jobs_.extract(socket)) previous.mapped().cancel();
    if (events == CURL_POLL_REMOVE) return 0;
    self.socket_jobs_[socket] = self.scope_.launch([&self, socket, events](fermata::Scope& scope) {
      for (const int event : {CURL_POLL_IN, CURL_POLL_OUT}) {
        if ((events & event) != 0)
          scope.launch([&self, socket, event] { self.watch(socket, event); });
      }
    });
    return 0;
  }

  static int update_timer(CURLM* /*multi*/, long timeout_ms, void* client) noexcept {
    auto& self = *static_cast<HttpClient*>(client);
    self.timer_job_.cancel();
    if (timeout_ms < 0) return 0;
    self.timer_job_ = self.scope_.launch([&self, timeout_ms] {
      fermata::delay(std::chrono::milliseconds(timeout_ms));
      self.report_event(CURL_SOCKET_TIMEOUT, 0);
    });
    return 0;
  }

  // Runs until update_socket cancels it.
  [[suspend]] void watch(curl_socket_t socket, int event) {
    while (true) {
      if (event == CURL_POLL_IN) {
        io::wait_readable(socket);
        report_event(socket, CURL_CSELECT_IN);
      } else {
        io::wait_writable(socket);
        report_event(socket, CURL_CSELECT_OUT);
      }
    }
  }

  void report_event(curl_socket_t socket, int event) {
    int count = 0;
    check(curl_multi_socket_action(multi_.get(), socket, event, &count));
    while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &count)) {
      fermata::CompletableDeferred<CURLcode>* result = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &result);
      result->complete(message->data.result);
    }
  }

  // curl_multi_cleanup may call the callbacks, so it runs first. No job runs between it and the
  // scope's cancellation.
  std::map<curl_socket_t, fermata::Job> socket_jobs_;
  fermata::Job timer_job_;
  fermata::OwnedScope scope_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
};

// Answers /N with N bytes, /stall never, and anything else by closing the connection.
[[suspend]] void serve_requests(io::TcpStream& stream) {
  io::BufferedReader reader(stream);
  while (const std::optional<std::string> request = reader.read_line()) {
    while (!reader.read_line().value_or("").empty()) {
    }
    if (request->rfind("GET /stall ", 0) == 0) continue;
    const std::size_t size = std::strtoul(request->substr(5).c_str(), nullptr, 10);
    if (size == 0) return;
    stream.write_all("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(size) + "\r\n\r\n" +
                     std::string(size, 'x'));
  }
}

[[suspend]] std::string describe_fetch(HttpClient& client, const std::string& url) {
  try {
    const Response response = client.get(url);
    return "status " + std::to_string(response.status) + ", " +
           std::to_string(response.body.size()) + " bytes";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

[[suspend]] void fetch_all(const std::string& origin) {
  HttpClient client(fermata::current_context());
  fermata::coroutine_scope([&](fermata::Scope& scope) {
    const fermata::Job stalled = scope.launch([&] { client.get(origin + "/stall"); });
    const auto small = scope.async([&] { return describe_fetch(client, origin + "/5"); });
    const auto large = scope.async([&] { return describe_fetch(client, origin + "/4000000"); });
    std::printf("closed: %s\n", describe_fetch(client, origin + "/close").c_str());
    std::printf("small: %s\n", small.await().c_str());
    std::printf("large: %s\n", large.await().c_str());
    std::printf("stalled: %s\n", stalled.is_active() ? "still waiting" : "ended");
    stalled.cancel();
  });
  std::printf("after cancelling it: %s\n", describe_fetch(client, origin + "/7").c_str());
}

}  // namespace

[[suspend]] int main() {
  setenv("no_proxy", "127.0.0.1", 1);
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return 1;
  io::TcpListener listener("127.0.0.1", 0);
  fermata::coroutine_scope([&](fermata::Scope& scope) {
    const fermata::Job server = scope.launch([&](fermata::Scope& connections) {
      while (true)
        connections.launch([stream = listener.accept()]() mutable { serve_requests(stream); });
    });
    fetch_all("http://" + listener.get_local_address().to_string());
    server.cancel();
  });
  curl_global_cleanup();
}
