// The parser of the HTTP sample, which is one file so that it can be lowered and run on its own.
#pragma once

#define HTTP_PARSER_WITHOUT_DEMO
#include "../samples/http_parser.cpp"  // NOLINT(bugprone-suspicious-include)
