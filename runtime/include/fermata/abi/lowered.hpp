// Everything that generated code uses.
#pragma once

#include <fermata/abi/prologue.hpp>  // must be first

#include <fermata/abi/construction.hpp>
#include <fermata/abi/enter.hpp>
#include <fermata/abi/expression.hpp>
#include <fermata/abi/handler.hpp>
#include <fermata/abi/invoke.hpp>
#include <fermata/abi/lambda.hpp>
#include <fermata/abi/parameters.hpp>
#include <fermata/abi/reentry.hpp>
#include <fermata/abi/statics.hpp>

#include <fermata/abi/epilogue.hpp>  // must be last
