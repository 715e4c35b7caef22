// The tests of <fermata/io.hpp> and <fermata/tls.hpp>. All use loopback and temporary files only.
#include "dispatcher_test.hpp"
#include "file_test.hpp"
#include "reader_test.hpp"
#include "readiness_test.hpp"
#include "signal_test.hpp"
#include "tcp_test.hpp"
#include "tls_test.hpp"
#include "udp_test.hpp"
