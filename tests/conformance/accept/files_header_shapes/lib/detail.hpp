#pragma once
#include "probe.hpp"
namespace detail { constexpr int base = 4; }