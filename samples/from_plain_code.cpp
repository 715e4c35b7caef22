// To plain code, a suspend function is a callback API: start_coroutine takes the callback.
#include <fermata/continuation.hpp>

#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>

// Stands for a dialog box, which answers from the application's own event loop.
fermata::Continuation<std::string> open_dialog;

[[suspend]] std::string ask(const char* question) {
  std::cout << question << '\n';
  return fermata::suspend_coroutine<std::string>(
      [](fermata::Continuation<std::string> asker) { open_dialog = std::move(asker); });
}

[[suspend]] std::string sign_up() {
  const std::string name = ask("Name?");
  if (name.empty()) throw std::invalid_argument("a name is required");
  return name + " from " + ask("City?");
}

void start_sign_up() {
  fermata::start_coroutine([] { return sign_up(); },
                           [](const fermata::Result<std::string>& result) {
                             try {
                               const std::string& member = result.value();
                               std::cout << "signed up: " << member << '\n';
                             } catch (const std::exception& error) {
                               std::cout << "failed: " << error.what() << '\n';
                             }
                           });
}

void answer(const std::string& text) {
  std::cout << "> \"" << text << "\"\n";
  open_dialog.resume(text);
}

int main() {
  start_sign_up();
  answer("Grace");
  answer("Arlington");

  start_sign_up();
  answer("");

  start_sign_up();
  std::cout << "> the dialog is closed\n";
  open_dialog = {};
}
