# Reads Matrix.cmake. Sets all_platforms, sampled_platforms, and <platform>_<KEYWORD> for each.
# <platform>_CONDA has an entry for each environment: its directory and specs, separated by spaces.
include_guard()

function(define_platform name)
  set(single_keywords COMPILER SUFFIX)
  set(list_keywords SAMPLE APT CONDA FLAGS LINK_FLAGS RUNNER ENVIRONMENT LACKS PROGRAMS TESTS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "${single_keywords}" "${list_keywords}")
  # A directory, which has no `=`, begins the next environment.
  string(REGEX REPLACE ";([^;=]+=)" " \\1" arg_CONDA "${arg_CONDA}")
  foreach(keyword IN LISTS single_keywords list_keywords)
    set(${name}_${keyword} "${arg_${keyword}}" PARENT_SCOPE)
  endforeach()
  set(all_platforms ${all_platforms} ${name} PARENT_SCOPE)
  if(arg_SAMPLE)
    set(sampled_platforms ${sampled_platforms} ${name} PARENT_SCOPE)
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/Matrix.cmake")

# `selection` is `all`, `sampled`, or a list of names.
function(select_platforms result selection)
  if(selection MATCHES "^(all|sampled)$")
    set(selection ${${selection}_platforms})
  endif()
  foreach(platform IN LISTS selection)
    if(NOT platform IN_LIST all_platforms)
      message(FATAL_ERROR "\"${platform}\" is not one of the platforms: ${all_platforms}")
    endif()
  endforeach()
  set(${result} ${selection} PARENT_SCOPE)
endfunction()
