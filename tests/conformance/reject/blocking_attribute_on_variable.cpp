// Only a call can block.
[[fermata::blocking]] int timeout_seconds;  // error
