// Sockets, descriptors, signals and files as suspend calls, on any dispatcher.
//
// Needs Asio. Define FERMATA_BOOST_ASIO for Boost's. TLS is in <fermata/tls.hpp>.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/fermata.hpp>
#include <fermata/io/buffered_reader.hpp>
#include <fermata/io/file.hpp>
#include <fermata/io/readiness.hpp>
#include <fermata/io/signal.hpp>
#include <fermata/io/tcp.hpp>
#include <fermata/io/udp.hpp>

#include <fermata/abi/epilogue.hpp>  // must be last
