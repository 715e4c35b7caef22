// The release of these headers. Generated code checks it, and the build reads it from here.
#pragma once

#include <fermata/abi/config.hpp>

#define FERMATA_VERSION_MAJOR 0
#define FERMATA_VERSION_MINOR 1
#define FERMATA_VERSION_PATCH 0

// The namespace of a type that every lowered function takes, so that objects of two releases do not
// link, nor those built with and without exceptions. An ABI tag would spread to the plain functions
// that return a suspend lambda.
#if FERMATA_HAS_EXCEPTIONS
#define FERMATA_VERSION_NAMESPACE FERMATA_VERSION_NAME()
#else
#define FERMATA_VERSION_NAMESPACE FERMATA_VERSION_NAME(_no_exceptions)
#endif

// `fermata_version_0_1`, with a suffix.
#define FERMATA_VERSION_NAME(suffix) \
  FERMATA_EXPAND_VERSION(FERMATA_VERSION_MAJOR, FERMATA_VERSION_MINOR, suffix)
#define FERMATA_EXPAND_VERSION(major, minor, suffix) FERMATA_JOIN_VERSION(major, minor, suffix)
#define FERMATA_JOIN_VERSION(major, minor, suffix) fermata_version_##major##_##minor##suffix

#define FERMATA_QUOTE_EXPANDED(tokens) FERMATA_QUOTE_TOKENS(tokens)
#define FERMATA_QUOTE_TOKENS(tokens) #tokens

// Marks a function that passes an object with suspend virtuals; see tool/lower/abi_tags.h.
#define FERMATA_LOWERED_TAG FERMATA_ABI_TAG("fermata_lowered")
